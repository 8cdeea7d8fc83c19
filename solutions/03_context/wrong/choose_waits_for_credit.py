"""Backs off from a spent balance that comes as a 5xx."""

BREAKS = {"choose_recovery": 4}
REPLACE = {
    '    if says("exceeded your': '    if status not in range(500, 600) and says("exceeded your',
}
