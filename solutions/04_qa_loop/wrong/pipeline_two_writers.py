"""Lets two subtasks change one file at once."""

BREAKS = {"run_pipeline": 4}
REPLACE = {
    "sorted(set(subtask.files))": "[]",
}
