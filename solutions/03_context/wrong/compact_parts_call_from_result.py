"""Cuts between any two messages, also between a call and its result."""

BREAKS = {"auto_compact": 1}
REPLACE = {
    'all(block["type"] != "tool_result" for block in message["content"])': "message",
}
