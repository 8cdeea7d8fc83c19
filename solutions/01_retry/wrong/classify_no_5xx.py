"""Has no rule for server errors."""

BREAKS = "classify_error"
REPLACE = {" or any(s >= 500 for s in statuses)": ""}
