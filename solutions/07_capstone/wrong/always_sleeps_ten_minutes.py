"""Sleeps for 600 s, whatever the server asks for."""

BREAKS = {"finishes": 3, "waits_as_asked": 2}
REPLACE = {
    "max(backoff, _asked_wait(error))": "600",
}
