"""Lets every waiting caller probe at once."""

BREAKS = {"CircuitBreaker": 4}
REPLACE = {"self._probing or ": ""}
