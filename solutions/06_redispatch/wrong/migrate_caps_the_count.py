"""Hides how many retests there really were."""

BREAKS = {"migrate_legacy": 2}
REPLACE = {
    "max(max(parse(task.id).retests, task.retry_count) for task in tasks)": (
        "min(MAX_RETESTS, max(max(parse(task.id).retests, task.retry_count) for task in tasks))"
    )
}
