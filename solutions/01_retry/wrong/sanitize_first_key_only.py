"""Redacts only the first key."""

BREAKS = {"sanitize_error_message": 4}
REPLACE = {'"".join(pieces))': '"".join(pieces), count=1)'}
