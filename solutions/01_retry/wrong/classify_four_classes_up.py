"""Looks at only the first four classes of the lineage."""

BREAKS = {"classify_error": 6}
REPLACE = {"type(error).__mro__": "type(error).__mro__[:4]"}
