"""Takes a date that names no zone for local time."""

BREAKS = {"parse_retry_after": 4}
REPLACE = {".replace(tzinfo=moment.tzinfo or UTC)": ""}
