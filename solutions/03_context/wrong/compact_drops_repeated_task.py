"""Drops a turn that equals the task."""

BREAKS = {"auto_compact": 1}
REPLACE = {
    "task, *history = messages": (
        "task, history = messages[0], [m for m in messages if m != messages[0]]"
    ),
}
