"""Lets a value run on into the Chinese text after it."""

BREAKS = {"sanitize_error_message": 4}
REPLACE = {"[A-Za-z0-9._+/=~-]": r"[\w.+/=~-]"}
