"""Cuts at the handout's 100,000 characters before it redacts."""

BREAKS = {"sanitize_error_message": 5}
REPLACE = {"pieces, done = [], 0": "message = message[:100_000]\n    pieces, done = [], 0"}
