"""Keeps only a to z and digits, so that all Chinese titles are the same."""

BREAKS = {"detect_recurring_issues": 1}
REPLACE = {
    'r"\\w+"': '"[a-z0-9]+"',
}
