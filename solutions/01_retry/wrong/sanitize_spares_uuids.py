"""Spares a value that looks like a UUID."""

BREAKS = {"sanitize_error_message": 3}
REPLACE = {'_VALUE = re.compile(r"': '_VALUE = re.compile(r"(?![0-9a-f]{8}-)'}
