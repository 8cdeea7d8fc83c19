"""Takes a budget of 0 for the default."""

BREAKS = {"should_retry": 3}
REPLACE = {"<= self.config.max_retries": "<= (self.config.max_retries or 5)"}
