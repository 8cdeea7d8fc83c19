"""Applies its own cap to the wait that the server asked for."""

BREAKS = "waits_as_asked"
REPLACE = {"max(backoff, _asked_wait(error))": "min(60, max(backoff, _asked_wait(error)))"}
