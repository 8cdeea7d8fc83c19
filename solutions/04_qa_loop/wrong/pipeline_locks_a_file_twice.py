"""Takes a lock for each file in turn, and so waits for itself if one is listed twice."""

BREAKS = {"run_pipeline": 4}
REPLACE = {
    "sorted(set(subtask.files))": "sorted(subtask.files)",
}
