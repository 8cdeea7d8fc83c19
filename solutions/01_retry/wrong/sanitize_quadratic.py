"""Matches the whole name, which takes quadratic time in a long word."""

BREAKS = {"sanitize_error_message": 5}
REPLACE = {"(?:token|secret|key)": "[a-z_]*(?:token|secret|key)"}
