"""Retries a PERMANENT failure."""

BREAKS = "decide_recovery"
REPLACE = {"last_error != ErrorType.PERMANENT.value and ": ""}
