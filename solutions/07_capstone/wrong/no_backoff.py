"""Waits only when the server asks."""

BREAKS = {"waits_as_asked": 1}
REPLACE = {"max(backoff, _asked_wait(error))": "_asked_wait(error)"}
