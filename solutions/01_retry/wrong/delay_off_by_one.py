"""Starts at twice initial_delay."""

BREAKS = {"get_retry_delay": 1}
REPLACE = {"max(self.consecutive_failures, 1) - 1": "self.consecutive_failures"}
