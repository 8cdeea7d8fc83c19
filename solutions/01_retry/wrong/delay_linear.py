"""Grows by adding, not by multiplying."""

BREAKS = "get_retry_delay"
REPLACE = {"config.backoff_factor**exponent": "(exponent + 1)"}
