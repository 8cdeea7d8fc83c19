"""Counts sk- among the 20 characters of a key."""

BREAKS = {"sanitize_error_message": 1}
REPLACE = {"{20,}": "{17,}"}
