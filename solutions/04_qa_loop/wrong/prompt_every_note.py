"""Hands over every note, relevant or not."""

BREAKS = "generate_subtask_prompt"
REPLACE = {
    " if not note.files or files & set(note.files)": "",
}
