"""Stops at + or /, which leaves the rest of a token."""

BREAKS = {"sanitize_error_message": 2}
REPLACE = {"._+/=~-": "._=~-"}
