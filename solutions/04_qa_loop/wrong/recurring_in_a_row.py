"""Looks only at the last two reviews."""

BREAKS = {"detect_recurring_issues": 2}
REPLACE = {
    "for review in history]": "for review in history[-2:]]",
}
