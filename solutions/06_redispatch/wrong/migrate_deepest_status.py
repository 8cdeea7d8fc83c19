"""Takes the deepest row for the newest."""

BREAKS = {"migrate_legacy": 3}
REPLACE = {"(task.updated_at, parse(task.id).retests)": "parse(task.id).retests"}
