"""Takes a date that names no zone for local time."""

BREAKS = "parse_retry_after"
REPLACE = {".replace(tzinfo=moment.tzinfo or UTC)": ""}
