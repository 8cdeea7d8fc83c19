"""Counts every attempt, so a success resets nothing."""

BREAKS = "should_retry"
REPLACE = {"self.consecutive_failures <= self": "self.attempt_count <= self"}
