"""Does not add this review to the history."""

BREAKS = "detect_recurring_issues"
REPLACE = {
    "    history.append(list(issues))\n": "",
}
