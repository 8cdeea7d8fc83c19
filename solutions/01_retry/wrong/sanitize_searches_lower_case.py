"""Finds places in a lower-case copy, which may have another length."""

BREAKS = {"sanitize_error_message": 4}
REPLACE = {"finditer(message)": "finditer(message.lower())"}
