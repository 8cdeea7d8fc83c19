"""Returns the last of issues that are the same, not the first."""

BREAKS = {"detect_recurring_issues": 3}
REPLACE = {
    "recurring.setdefault(words(issue), issue)": "recurring[words(issue)] = issue",
}
