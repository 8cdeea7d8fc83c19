"""Ignores the action after any concurrency error, not only after the last attempt's."""

BREAKS = {"execute_recovery": 1}
REPLACE = {
    "if setbacks[-1]:": "if any(setbacks):",
}
