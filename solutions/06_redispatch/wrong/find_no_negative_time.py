"""Takes a time before 1970 for 0."""

BREAKS = {"find_task": 1}
REPLACE = {
    "SELECT id, status, retry_count, updated_at FROM tasks WHERE": (
        "SELECT id, status, retry_count, max(updated_at, 0) FROM tasks WHERE"
    ),
}
