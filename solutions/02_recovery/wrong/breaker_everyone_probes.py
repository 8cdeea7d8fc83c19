"""Lets every waiting caller probe at once."""

BREAKS = "CircuitBreaker"
REPLACE = {"self._probing or ": ""}
