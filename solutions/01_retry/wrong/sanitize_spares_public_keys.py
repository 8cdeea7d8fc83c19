"""Spares names that sound harmless."""

BREAKS = {"sanitize_error_message": 3}
REPLACE = {"(?:token|secret|key)": "(?<!public_)(?<!page_)(?:token|secret|key)"}
