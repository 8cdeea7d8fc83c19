"""Adds the issues to the history one by one."""

BREAKS = "detect_recurring_issues"
REPLACE = {
    "history.append(list(issues))": "history.extend(issues)",
}
