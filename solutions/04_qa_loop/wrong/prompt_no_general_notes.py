"""Leaves out the notes that are about every file."""

BREAKS = "generate_subtask_prompt"
REPLACE = {
    "not note.files or ": "",
}
