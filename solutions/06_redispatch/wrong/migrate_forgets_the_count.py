"""Counts only prefixes, so a second run sets every count to 0."""

BREAKS = {"migrate_legacy": [2, 4]}
REPLACE = {
    "max(max(parse(task.id).retests, task.retry_count) for task in tasks)": (
        "max(parse(task.id).retests for task in tasks)"
    )
}
