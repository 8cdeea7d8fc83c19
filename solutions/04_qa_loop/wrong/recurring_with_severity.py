"""Takes an issue for a new one when its severity changes."""

BREAKS = {"detect_recurring_issues": 1}
REPLACE = {
    'tuple(re.findall(r"\\w+", issue.title.lower()))': (
        'issue.severity, tuple(re.findall(r"\\w+", issue.title.lower()))'
    ),
}
