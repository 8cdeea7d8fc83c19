"""Leaves in a debugging print of the raw message."""

BREAKS = {"sanitize_error_message": []}
REPLACE = {"pieces, done = [], 0": "pieces, done = [], 0; print(message)"}
