"""Knows only three stop reasons as whole, and so continues a refusal."""

BREAKS = {"handle_max_tokens": 1}
REPLACE = {
    'reply.stop_reason != "max_tokens"': (
        'reply.stop_reason in ("end_turn", "tool_use", "stop_sequence")'
    ),
}
