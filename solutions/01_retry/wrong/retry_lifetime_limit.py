"""Stops after 200 attempts in all, whatever the budget."""

BREAKS = {"should_retry": 4}
REPLACE = {
    "if not error_info.retryable:": "if not error_info.retryable or self.attempt_count > 200:"
}
