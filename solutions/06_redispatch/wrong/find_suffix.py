"""Finds WEBDEV-A for DEV-A, with LIKE '%DEV-A'."""

BREAKS = "find_task"
REPLACE = {'FROM tasks WHERE id = ?"\n    row': "FROM tasks WHERE id LIKE '%' || ?\"\n    row"}
