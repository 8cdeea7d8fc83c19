"""Always allows five retries."""

BREAKS = "should_retry"
REPLACE = {"<= self.config.max_retries": "<= 5"}
