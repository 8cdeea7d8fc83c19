"""Returns all of a long message."""

BREAKS = "sanitize_error_message"
REPLACE = {"[:500]": ""}
