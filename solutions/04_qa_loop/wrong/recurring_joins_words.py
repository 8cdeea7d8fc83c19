"""Runs a title's words together."""

BREAKS = "detect_recurring_issues"
REPLACE = {
    "tuple(re.findall(": '"".join(re.findall(',
}
