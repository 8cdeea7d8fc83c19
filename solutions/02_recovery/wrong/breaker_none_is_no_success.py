"""Does not take a result of None for a success."""

BREAKS = {"CircuitBreaker": 2}
REPLACE = {
    "        self._failures, self._open_until = 0, None": (
        "        if result is not None:\n            self._failures, self._open_until = 0, None"
    ),
}
