"""Does not record a review that equals the last."""

BREAKS = {"detect_recurring_issues": 4}
REPLACE = {
    "    history.append(list(issues))\n": (
        "    if history[-1:] != [issues]:\n        history.append(list(issues))\n"
    ),
}
