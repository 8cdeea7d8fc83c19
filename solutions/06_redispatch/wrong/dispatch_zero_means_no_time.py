"""Takes now=0 for "not given"."""

BREAKS = {"dispatch_retest": 2}
REPLACE = {"task.retry_count + 1, now,": "task.retry_count + 1, now or task.updated_at,"}
