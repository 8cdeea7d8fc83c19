"""Knows bearer, token, secret and key in lower case only."""

BREAKS = {"sanitize_error_message": [2, 3]}
REPLACE = {", re.I)": ")"}
