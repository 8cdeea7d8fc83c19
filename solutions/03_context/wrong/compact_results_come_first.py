"""Knows a message of results only by its first block."""

BREAKS = "auto_compact"
REPLACE = {
    'all(block["type"] != "tool_result" for block in message["content"])': (
        'message["content"][0]["type"] != "tool_result"'
    ),
}
