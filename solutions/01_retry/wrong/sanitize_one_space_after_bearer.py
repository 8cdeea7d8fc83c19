"""Expects exactly one space after Bearer."""

BREAKS = "sanitize_error_message"
REPLACE = {r"bearer\s+": "bearer "}
