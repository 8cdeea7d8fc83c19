"""Leaves the task out of the prompt."""

BREAKS = {"auto_compact": 1}
REPLACE = {
    "request + _render([task])": "request",
}
