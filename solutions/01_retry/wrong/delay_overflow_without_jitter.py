"""Forgets the jitter after an overflow."""

BREAKS = "get_retry_delay"
REPLACE = {"base = config.max_delay": "return config.max_delay"}
