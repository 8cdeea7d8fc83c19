"""Redacts only the first key."""

BREAKS = "sanitize_error_message"
REPLACE = {'"".join(pieces))': '"".join(pieces), count=1)'}
