"""Takes attempt 1 for the first."""

BREAKS = {"backoff_delay": 1}
REPLACE = {
    "min(2**attempt, 30)": "min(2 ** (attempt - 1), 30)",
}
