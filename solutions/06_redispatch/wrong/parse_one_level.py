"""Takes off only the first prefix."""

BREAKS = {"parse_task_id": 1}
REPLACE = {"while root_id.": "if root_id."}
