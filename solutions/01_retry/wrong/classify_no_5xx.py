"""Has no rule for server errors."""

BREAKS = {"classify_error": 6}
REPLACE = {" or any(s >= 500 for s in statuses)": ""}
