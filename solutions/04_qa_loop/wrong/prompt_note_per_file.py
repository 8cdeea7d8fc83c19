"""Repeats a note for each file that it shares."""

BREAKS = {"generate_subtask_prompt": 2}
REPLACE = {
    " if not note.files or files & set(note.files)": (
        ' for name in note.files or [""] if name in {"", *files}'
    ),
}
