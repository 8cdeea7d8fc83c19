"""Reads the count from the id, which no longer changes."""

BREAKS = {"dispatch_retest": [1, 2]}
REPLACE = {"elif task.retry_count <": 'elif task_id.count("RETEST-") <'}
