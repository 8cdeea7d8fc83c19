"""Expects exactly one space after Bearer."""

BREAKS = {"sanitize_error_message": 2}
REPLACE = {r"bearer\s+": "bearer "}
