"""Leaves out the notes that are about every file."""

BREAKS = {"generate_subtask_prompt": 2}
REPLACE = {
    "not note.files or ": "",
}
