"""Pops the task off the caller's list."""

BREAKS = "auto_compact"
REPLACE = {
    "task, *history = messages": "task, history = messages.pop(0), messages",
}
