"""Sleeps for 600 s, whatever the server asks for."""

BREAKS = {"waits_as_asked": 2, "finishes": 3}
REPLACE = {
    "max(backoff, _asked_wait(error))": "600",
}
