"""Takes the locks in whatever order the files are listed."""

BREAKS = {"run_pipeline": 4}
REPLACE = {
    "sorted(set(subtask.files))": "subtask.files",
}
