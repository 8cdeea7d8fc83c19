"""Does not add this review to the history."""

BREAKS = {"detect_recurring_issues": 4}
REPLACE = {
    "    history.append(list(issues))\n": "",
}
