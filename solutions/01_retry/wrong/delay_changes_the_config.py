"""Keeps its progress in the session's config."""

BREAKS = {"get_retry_delay": []}
REPLACE = {"config = self.config\n": "config = self.config; config.max_retries -= 1\n"}
