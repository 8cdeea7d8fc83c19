"""Takes max_tokens for a name that ends in token."""

BREAKS = {"sanitize_error_message": 3}
REPLACE = {"(?:token|secret|key)": "(?:token|secret|key)s?"}
