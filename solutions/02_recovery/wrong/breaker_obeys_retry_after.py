"""Stays open for as long as the error asks."""

BREAKS = {"CircuitBreaker": 4}
REPLACE = {
    "except Exception:": "except Exception as error:",
    "time.monotonic() + self.cooldown": (
        'time.monotonic() + (getattr(error, "retry_after", 0) or self.cooldown)'
    ),
}
