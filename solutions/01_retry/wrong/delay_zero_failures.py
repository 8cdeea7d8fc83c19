"""Halves the delay when nothing has failed."""

BREAKS = {"get_retry_delay": 1}
REPLACE = {"max(self.consecutive_failures, 1)": "self.consecutive_failures"}
