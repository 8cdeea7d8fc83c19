"""Sorts by the first 100 characters of the id."""

BREAKS = {"status_report": []}
REPLACE = {"tasks ORDER BY id": "tasks ORDER BY substr(id, 1, 100)"}
