"""Adds either 0 or 1."""

BREAKS = {"backoff_delay": 2}
REPLACE = {
    "base + random.random()": "base + random.randint(0, 1)",
}
