"""Grows for ever."""

BREAKS = {"backoff_delay": 1}
REPLACE = {
    "min(2**attempt, 30)": "2**attempt",
}
