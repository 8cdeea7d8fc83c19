"""Grows for ever."""

BREAKS = "backoff_delay"
REPLACE = {
    "min(2**attempt, 30)": "2**attempt",
}
