"""Forgets the jitter after an overflow."""

BREAKS = {"get_retry_delay": [2, 4]}
REPLACE = {"base = config.max_delay": "return config.max_delay"}
