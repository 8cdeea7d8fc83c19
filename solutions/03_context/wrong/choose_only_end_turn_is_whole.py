"""Takes a reply that stops for a tool call for a cut-off one."""

BREAKS = {"choose_recovery": 2}
REPLACE = {
    'outcome.stop_reason == "max_tokens"': 'outcome.stop_reason != "end_turn"',
}
