"""Removes the tool calls from the reply itself, which the log also holds."""

BREAKS = "handle_max_tokens"
REPLACE = {
    "    partial = ": (
        '    reply.content[:] = [b for b in reply.content if b["type"] == "text"]\n    partial = '
    ),
}
