"""Does not start the count again after a success."""

BREAKS = "CircuitBreaker"
REPLACE = {"self._failures, self._open_until = 0, None": "self._open_until = None"}
