"""Counts a failed step as finished."""

BREAKS = {"run_task": 4}
REPLACE = {
    "save(index, f": "save(index + 1, f",
}
