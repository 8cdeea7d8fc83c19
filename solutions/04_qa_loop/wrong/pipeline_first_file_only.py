"""Locks only a subtask's first file."""

BREAKS = {"run_pipeline": 4}
REPLACE = {
    "sorted(set(subtask.files))": "subtask.files[:1]",
}
