"""Sends only the first block of the task."""

BREAKS = {"auto_compact": 1}
REPLACE = {
    "request + _render([task])": 'request + task["content"][0]["text"]',
}
