"""Takes another task's notice for a repeat."""

BREAKS = {"dispatch_retest": 2}
REPLACE = {"WHERE task_id = ? AND": "WHERE ? IS NOT NULL AND"}
