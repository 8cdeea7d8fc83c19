"""Redacts only the first token."""

BREAKS = "sanitize_error_message"
REPLACE = {"done = value.end()": "done = value.end(); break"}
