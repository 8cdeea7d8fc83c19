"""Does not reset the counter on a whole reply that has tool calls."""

BREAKS = {"handle_max_tokens": 1}
REPLACE = {
    "counters.continuations = 0": "counters.continuations *= bool(reply.tool_calls)",
}
