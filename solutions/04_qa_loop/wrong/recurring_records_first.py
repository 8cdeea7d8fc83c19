"""Records this review before checking, and so counts it twice."""

BREAKS = {"detect_recurring_issues": 2}
REPLACE = {
    "    earlier = [": ("    history.append(list(issues))\n    earlier = ["),
    "    history.append(list(issues))\n": "",
}
