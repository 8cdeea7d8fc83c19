"""Fails on a 401 before it looks at rule 5."""

BREAKS = {"choose_recovery": 5}
REPLACE = {
    "    if status == 429 or": (
        "    if status == 401:\n        return Recovery.FAIL\n    if status == 429 or"
    ),
}
