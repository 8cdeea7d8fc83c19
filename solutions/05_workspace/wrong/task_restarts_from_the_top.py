"""Restarts from the top."""

BREAKS = "run_task"
REPLACE = {
    "start = checkpoint.step": "start = 0",
}
