"""Records this review before checking, and so counts it twice."""

BREAKS = "detect_recurring_issues"
REPLACE = {
    "    earlier = [": ("    history.append(list(issues))\n    earlier = ["),
    "    history.append(list(issues))\n": "",
}
