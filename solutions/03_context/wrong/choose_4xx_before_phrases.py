"""Fails on a 4xx before it looks for the phrases of throttling."""

BREAKS = {"choose_recovery": 5}
REPLACE = {
    '    if says("rate limit"': (
        '    if status in range(400, 500):\n        return Recovery.FAIL\n    if says("rate limit"'
    ),
}
