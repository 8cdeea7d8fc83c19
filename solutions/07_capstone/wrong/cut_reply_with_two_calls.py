"""Trusts a cut reply that has several tool calls."""

BREAKS = {"whole_replies_only": 1}
REPLACE = {
    "reply.stop_reason is None": "reply.stop_reason is None and len(reply.tool_calls) < 2",
}
