"""Guards every file with the same lock."""

BREAKS = {"run_pipeline": 5}
REPLACE = {
    "locks[name]": 'locks["all"]',
    "sorted(set(subtask.files))": "subtask.files[:1]",
}
