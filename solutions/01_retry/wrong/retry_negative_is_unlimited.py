"""Takes a negative budget for no limit."""

BREAKS = {"should_retry": 3}
REPLACE = {
    "return self.consecutive_failures <= self.config.max_retries": (
        "return self.consecutive_failures <= self.config.max_retries or self.config.max_retries < 0"
    )
}
