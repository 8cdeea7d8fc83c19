"""Stops at + or /, which leaves the rest of a token."""

BREAKS = "sanitize_error_message"
REPLACE = {"._+/=~-": "._=~-"}
