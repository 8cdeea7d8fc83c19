"""Always allows five retries."""

BREAKS = {"should_retry": 3}
REPLACE = {"<= self.config.max_retries": "<= 5"}
