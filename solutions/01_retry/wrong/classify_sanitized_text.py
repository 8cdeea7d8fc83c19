"""Classifies a shortened copy of the message."""

BREAKS = "classify_error"
REPLACE = {".lower()": ".lower()[:500]"}
