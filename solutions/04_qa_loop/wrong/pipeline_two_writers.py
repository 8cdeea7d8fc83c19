"""Lets two subtasks change one file at once."""

BREAKS = "run_pipeline"
REPLACE = {
    "sorted(set(subtask.files))": "[]",
}
