"""Classifies a shortened copy of the message."""

BREAKS = {"classify_error": 4}
REPLACE = {".lower()": ".lower()[:500]"}
