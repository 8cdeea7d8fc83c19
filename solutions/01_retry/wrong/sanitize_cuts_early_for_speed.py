"""Looks at the first 20,000 characters only."""

BREAKS = {"sanitize_error_message": 5}
REPLACE = {"pieces, done = [], 0": "pieces, done, message = [], 0, message[:20_000]"}
