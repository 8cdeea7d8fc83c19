"""Jitters the server's wait, both downwards and by more than a minute upwards."""

BREAKS = {"waits_as_asked": 2, "finishes": 3}
REPLACE = {"backoff, _asked_wait(error)": "backoff, _asked_wait(error) * random.uniform(0.8, 1.2)"}
