"""Goes by the type alone."""

BREAKS = {"should_retry": 2}
REPLACE = {"not error_info.retryable": "False"}
