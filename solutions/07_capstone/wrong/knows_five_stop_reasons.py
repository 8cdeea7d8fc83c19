"""Takes a stop reason that it does not know for none."""

BREAKS = {"finishes": 2}
REPLACE = {
    "reply.stop_reason is None": (
        'reply.stop_reason not in ("end_turn", "tool_use", "stop_sequence", "stop", "refusal")'
    ),
}
