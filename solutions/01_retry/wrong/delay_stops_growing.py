"""Avoids the overflow by not growing after the tenth failure."""

BREAKS = {"get_retry_delay": 1}
REPLACE = {"**exponent": "**min(exponent, 10)"}
