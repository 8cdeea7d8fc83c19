"""Takes a.py and a.md for one file."""

BREAKS = {"run_pipeline": 5}
REPLACE = {
    "sorted(set(subtask.files))": 'sorted({name.rpartition(".")[0] for name in subtask.files})'
}
