"""Counts the rows, of which some may be missing."""

BREAKS = {"migrate_legacy": 2}
REPLACE = {
    "max(max(parse(task.id).retests, task.retry_count) for task in tasks)": (
        "max(len(tasks) - 1, *(task.retry_count for task in tasks))"
    )
}
