"""Takes the locks in a set's order, which can differ between two equal sets."""

BREAKS = {"run_pipeline": 4}
REPLACE = {"sorted(set(subtask.files))": "set(subtask.files)"}
