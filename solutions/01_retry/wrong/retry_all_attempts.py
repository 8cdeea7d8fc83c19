"""Counts every attempt, so a success resets nothing."""

BREAKS = {"should_retry": [3, 4]}
REPLACE = {"self.consecutive_failures <= self": "self.attempt_count <= self"}
