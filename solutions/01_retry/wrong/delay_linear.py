"""Grows by adding, not by multiplying."""

BREAKS = {"get_retry_delay": 1}
REPLACE = {"config.backoff_factor**exponent": "(exponent + 1)"}
