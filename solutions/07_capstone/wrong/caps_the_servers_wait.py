"""Applies its own cap, of ten minutes, to the wait that the server asked for."""

BREAKS = {"waits_as_asked": 2}
REPLACE = {"max(backoff, _asked_wait(error))": "min(600, max(backoff, _asked_wait(error)))"}
