"""Finds statuses between word boundaries, so not beside Chinese or an underscore."""

BREAKS = {"classify_error": [4, 5]}
REPLACE = {"(?<![a-z0-9])[45][0-9][0-9](?![a-z0-9])": r"\b[45][0-9][0-9]\b"}
