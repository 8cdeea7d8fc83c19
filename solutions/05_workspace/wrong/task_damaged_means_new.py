"""Starts afresh when the checkpoint is empty."""

BREAKS = {"run_task": 3}
REPLACE = {
    "resumed = path.exists()": ("resumed = path.exists() and path.stat().st_size > 0"),
}
