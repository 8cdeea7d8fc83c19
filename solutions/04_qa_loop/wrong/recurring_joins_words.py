"""Runs a title's words together."""

BREAKS = {"detect_recurring_issues": 1}
REPLACE = {
    "tuple(re.findall(": '"".join(re.findall(',
}
