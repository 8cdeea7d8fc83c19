"""Counts the failure a second time."""

BREAKS = {"should_retry": []}
REPLACE = {"return self.consecutive": "self.attempt_count += 1; return self.consecutive"}
