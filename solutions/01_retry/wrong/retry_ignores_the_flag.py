"""Goes by the type alone."""

BREAKS = "should_retry"
REPLACE = {"not error_info.retryable": "False"}
