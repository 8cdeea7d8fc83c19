"""Leaves a tie to the order of the rows."""

BREAKS = {"migrate_legacy": 3}
REPLACE = {"(task.updated_at, parse(task.id).retests)": "task.updated_at"}
