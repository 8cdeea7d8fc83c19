"""Counts every attempt, so a success resets nothing."""

BREAKS = {"get_retry_delay": 1}
REPLACE = {"max(self.consecutive_failures, 1)": "max(self.attempt_count, 1)"}
