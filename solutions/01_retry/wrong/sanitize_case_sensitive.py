"""Knows bearer, token, secret and key in lower case only."""

BREAKS = "sanitize_error_message"
REPLACE = {", re.I)": ")"}
