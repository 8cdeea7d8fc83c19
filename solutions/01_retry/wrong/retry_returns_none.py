"""Returns None where it means False."""

BREAKS = {"should_retry": []}
REPLACE = {"retryable:\n            return False": "retryable:\n            return None"}
