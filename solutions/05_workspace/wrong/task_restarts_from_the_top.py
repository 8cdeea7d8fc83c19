"""Restarts from the top."""

BREAKS = {"run_task": 3}
REPLACE = {
    "start = checkpoint.step": "start = 0",
}
