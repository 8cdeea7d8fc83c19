"""Retries a 429 that means no credit."""

BREAKS = {"classify_error": [1, 2]}
REPLACE = {"says(*_NO_CREDIT, *_TOO_BIG)": "says(*_NO_CREDIT, *_TOO_BIG) and 429 not in statuses"}
