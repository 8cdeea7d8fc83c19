"""Knows a name in lower case and in title case only."""

BREAKS = {"parse_retry_after": 1}
REPLACE = {
    "in headers.items()}": ("in headers.items() if name.islower() or name.istitle()}"),
}
