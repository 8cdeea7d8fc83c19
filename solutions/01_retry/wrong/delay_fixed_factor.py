"""Always doubles, whatever backoff_factor is."""

BREAKS = {"get_retry_delay": 1}
REPLACE = {"config.backoff_factor**exponent": "2.0**exponent"}
