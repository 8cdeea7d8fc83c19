"""Keeps # and $ as parts of a word."""

BREAKS = {"detect_recurring_issues": 1}
REPLACE = {
    're.findall(r"\\w+", issue.title.lower())': 're.findall(r"[\\w#$]+", issue.title.lower())'
}
