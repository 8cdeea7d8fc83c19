"""Sends the texts, without the tool calls and their results."""

BREAKS = {"auto_compact": 3}
REPLACE = {
    "json.dumps(message, ensure_ascii=False)": (
        '" ".join(block.get("text", "") for block in message["content"])'
    ),
}
