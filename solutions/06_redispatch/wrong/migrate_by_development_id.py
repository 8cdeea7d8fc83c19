"""Folds TEST-DEV-A into DEV-A."""

BREAKS = "migrate_legacy"
REPLACE = {"parse(task.id).root_id": "parse(task.id).development_id"}
