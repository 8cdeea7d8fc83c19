"""Hands over every note, relevant or not."""

BREAKS = {"generate_subtask_prompt": 3}
REPLACE = {
    " if not note.files or files & set(note.files)": "",
}
