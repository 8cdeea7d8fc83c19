"""Jitters the server's wait, downwards too."""

BREAKS = {"waits_as_asked": 2}
REPLACE = {"backoff, _asked_wait(error)": "backoff, _asked_wait(error) * random.uniform(0.8, 1.2)"}
