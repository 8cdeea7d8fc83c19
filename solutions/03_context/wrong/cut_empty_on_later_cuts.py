"""Leaves out an empty text only on the first continuation."""

BREAKS = {"handle_max_tokens": 4}
REPLACE = {
    "if reply.text else": "if reply.text or counters.continuations > 1 else",
}
