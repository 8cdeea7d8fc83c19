"""Waits longer after each probe that fails."""

BREAKS = {"CircuitBreaker": 5}
REPLACE = {
    "time.monotonic() + self.cooldown": (
        "time.monotonic() + self.cooldown * (self._failures - self.threshold + 1)"
    ),
}
