"""Prints the text, secrets and all."""

BREAKS = {"classify_error": []}
REPLACE = {"status = getattr(": "print(text); status = getattr("}
