"""Takes any stop reason that starts with max_ for a cut."""

BREAKS = {"handle_max_tokens": 1}
REPLACE = {
    'reply.stop_reason != "max_tokens"': 'not reply.stop_reason.startswith("max_")',
}
