"""Sends only the first block of the task."""

BREAKS = "auto_compact"
REPLACE = {
    "request + _render([task])": 'request + task["content"][0]["text"]',
}
