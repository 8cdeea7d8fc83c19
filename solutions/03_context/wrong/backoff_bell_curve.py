"""Draws a jitter that crowds in the middle."""

BREAKS = {"backoff_delay": 2}
REPLACE = {
    "base + random.random()": "base + random.triangular()",
}
