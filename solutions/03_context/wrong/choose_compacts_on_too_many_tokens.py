"""Takes "too many tokens", which is throttling, for an over-long prompt."""

BREAKS = {"choose_recovery": 5}
REPLACE = {
    'says("prompt is too long", ': 'says("too many tokens", "prompt is too long", ',
}
