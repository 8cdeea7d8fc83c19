"""Takes the locks in whatever order the files are listed."""

BREAKS = "run_pipeline"
REPLACE = {
    "sorted(set(subtask.files))": "subtask.files",
}
