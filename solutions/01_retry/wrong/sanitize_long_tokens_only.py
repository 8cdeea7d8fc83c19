"""Asks 20 characters of a token, as it does of a key."""

BREAKS = {"sanitize_error_message": 2}
REPLACE = {"{8,}": "{20,}"}
