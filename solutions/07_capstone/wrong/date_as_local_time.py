"""Reads a GMT date as local time."""

BREAKS = "waits_as_asked"
REPLACE = {".timestamp()": ".replace(tzinfo=None).timestamp()"}
