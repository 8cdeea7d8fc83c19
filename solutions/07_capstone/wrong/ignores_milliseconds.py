"""Knows only the retry-after header."""

BREAKS = "waits_as_asked"
REPLACE = {'"retry-after-ms"': '"retry-after-millis"'}
