"""Never escalates a task that is already past the limit."""

BREAKS = {"dispatch_retest": 2}
REPLACE = {"task.retry_count < MAX": "task.retry_count != MAX"}
