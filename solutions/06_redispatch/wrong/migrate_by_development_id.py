"""Folds TEST-DEV-A into DEV-A."""

BREAKS = {"migrate_legacy": 1}
REPLACE = {"parse(task.id).root_id": "parse(task.id).development_id"}
