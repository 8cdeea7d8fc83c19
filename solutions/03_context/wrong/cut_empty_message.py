"""Adds an empty message when the reply was only a tool call."""

BREAKS = {"handle_max_tokens": 4}
REPLACE = {
    " if reply.text else []": "",
}
