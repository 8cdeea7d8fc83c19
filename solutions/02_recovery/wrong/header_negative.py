"""Returns a negative wait for a date gone by."""

BREAKS = {"parse_retry_after": 5}
REPLACE = {"max(seconds, 0.0)": "seconds"}
