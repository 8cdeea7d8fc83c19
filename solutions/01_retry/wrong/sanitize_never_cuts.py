"""Returns all of a long message."""

BREAKS = {"sanitize_error_message": 5}
REPLACE = {"[:500]": ""}
