"""Does not continue a cut-off reply that has no text."""

BREAKS = {"choose_recovery": 1}
REPLACE = {
    'if outcome.stop_reason == "max_tokens"': (
        'if outcome.stop_reason == "max_tokens" and outcome.text'
    ),
}
