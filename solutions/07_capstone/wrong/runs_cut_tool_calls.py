"""Checks the stop reason only of a final reply."""

BREAKS = {"whole_replies_only": 1}
REPLACE = {
    "if reply.stop_reason is None:": "if reply.stop_reason is None and not reply.tool_calls:"
}
