"""Lists the tasks in the order they were added."""

BREAKS = {"status_report": []}
REPLACE = {"ORDER BY id": "ORDER BY rowid"}
