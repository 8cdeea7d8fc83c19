"""Finds WEBDEV-A for DEV-A, with LIKE '%DEV-A'."""

BREAKS = {"find_task": 1}
REPLACE = {'FROM tasks WHERE id = ?"\n    row': "FROM tasks WHERE id LIKE '%' || ?\"\n    row"}
