"""Takes any name that holds 'token', with any value: max_tokens=4096 goes."""

BREAKS = {"sanitize_error_message": 3}
REPLACE = {"(?:token|secret|key)": "(?:token|secret|key)[a-z_]{0,9}", "{8,}": "{4,}"}
