"""Knows only the best-known server errors."""

BREAKS = {"classify_error": 6}
REPLACE = {"s >= 500": "s in (500, 502, 503, 504, 529)"}
