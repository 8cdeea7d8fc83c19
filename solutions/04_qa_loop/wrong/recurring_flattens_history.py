"""Adds the issues to the history one by one."""

BREAKS = {"detect_recurring_issues": 4}
REPLACE = {
    "history.append(list(issues))": "history.extend(issues)",
}
