"""Avoids the overflow by changing the session's count."""

BREAKS = {"get_retry_delay": 4}
REPLACE = {
    "exponent = max(": (
        "self.consecutive_failures = min(self.consecutive_failures, 1000)\n        exponent = max("
    )
}
