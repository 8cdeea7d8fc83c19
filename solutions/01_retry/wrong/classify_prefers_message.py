"""Reads a message attribute in place of str(error)."""

BREAKS = {"classify_error": []}
REPLACE = {'f"{error} {': "f\"{getattr(error, 'message', error)} {"}
