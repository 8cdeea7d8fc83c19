"""Finds 429 inside '4294 tokens'."""

BREAKS = {"classify_error": 7}
REPLACE = {"(?<![a-z0-9])[45][0-9][0-9](?![a-z0-9])": "[45][0-9][0-9]"}
