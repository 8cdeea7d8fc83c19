"""Avoids the overflow by not growing after 50 failures."""

BREAKS = {"get_retry_delay": 1}
REPLACE = {"backoff_factor**exponent": "backoff_factor ** min(exponent, 50)"}
