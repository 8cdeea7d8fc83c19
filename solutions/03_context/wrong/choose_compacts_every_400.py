"""Takes every 400 for an over-long prompt."""

BREAKS = {"choose_recovery": 6}
REPLACE = {
    'if says("prompt is too long", ': 'if status == 400 or says("prompt is too long", ',
}
