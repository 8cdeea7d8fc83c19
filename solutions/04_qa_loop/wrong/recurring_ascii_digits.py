"""Knows only the digits 0 to 9."""

BREAKS = {"detect_recurring_issues": 1}
REPLACE = {
    're.findall(r"\\w+", issue.title.lower())': (
        're.findall(r"(?:[^\\W\\d]|[0-9])+", issue.title.lower())'
    ),
}
