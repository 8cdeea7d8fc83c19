"""Retries a PERMANENT failure."""

BREAKS = {"decide_recovery": 3}
REPLACE = {"last_error != ErrorType.PERMANENT.value and ": ""}
