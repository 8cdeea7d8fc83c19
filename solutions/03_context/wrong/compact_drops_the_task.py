"""Leaves the task out of the prompt."""

BREAKS = "auto_compact"
REPLACE = {
    "request + _render([task])": "request",
}
