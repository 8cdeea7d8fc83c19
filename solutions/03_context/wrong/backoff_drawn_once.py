"""Draws its jitter once, as the file loads."""

BREAKS = {"backoff_delay": 2}
REPLACE = {
    "base + random.random()": "base + JITTER",
}


JITTER = random.random()
