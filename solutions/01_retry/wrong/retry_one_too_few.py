"""Stops when the failures reach max_retries, one attempt early."""

BREAKS = {"should_retry": [3, 4]}
REPLACE = {"<= self.config.max_retries": "< self.config.max_retries"}
