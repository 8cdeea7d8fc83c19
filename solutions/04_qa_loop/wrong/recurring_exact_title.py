"""Compares titles letter for letter."""

BREAKS = {"detect_recurring_issues": 1}
REPLACE = {
    'tuple(re.findall(r"\\w+", issue.title.lower()))': "issue.title",
}
