"""Draws a jitter that crowds in the middle."""

BREAKS = "backoff_delay"
REPLACE = {
    "base + random.random()": "base + random.triangular()",
}
