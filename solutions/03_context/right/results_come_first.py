"""Knows a message of results by its first block, since results come before text."""

REPLACE = {
    'all(block["type"] != "tool_result" for block in message["content"])': (
        'message["content"][0]["type"] != "tool_result"'
    ),
}
