"""Cuts before it redacts, which leaves the start of a key."""

BREAKS = {"sanitize_error_message": 5}
REPLACE = {"pieces, done = [], 0": "pieces, done, message = [], 0, message[:500]"}
