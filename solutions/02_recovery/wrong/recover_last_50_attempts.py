"""Counts among the last 50 attempts only."""

BREAKS = {"execute_recovery": 3}
REPLACE = {
    'in memory["attempts"]\n': 'in memory["attempts"][-50:]\n',
}
