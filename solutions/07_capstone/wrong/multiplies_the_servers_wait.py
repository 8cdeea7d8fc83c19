"""Doubles the server's wait on each retry."""

BREAKS = {"finishes": 3}
REPLACE = {
    "max(backoff, _asked_wait(error))": "max(backoff, _asked_wait(error) * 2**retries)",
}
