"""Takes another task's notice for a repeat."""

BREAKS = "dispatch_retest"
REPLACE = {"WHERE task_id = ? AND": "WHERE ? IS NOT NULL AND"}
