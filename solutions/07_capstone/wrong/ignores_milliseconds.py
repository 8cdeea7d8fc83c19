"""Knows only the retry-after header."""

BREAKS = {"waits_as_asked": 2}
REPLACE = {'"retry-after-ms"': '"retry-after-millis"'}
