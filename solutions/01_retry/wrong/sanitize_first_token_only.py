"""Redacts only the first token."""

BREAKS = {"sanitize_error_message": 4}
REPLACE = {"done = value.end()": "done = value.end(); break"}
