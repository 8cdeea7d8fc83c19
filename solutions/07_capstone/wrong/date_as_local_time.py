"""Reads a GMT date as local time."""

BREAKS = {"waits_as_asked": 2}
REPLACE = {".timestamp()": ".replace(tzinfo=None).timestamp()"}
