"""Caps after the jitter, so clients at the cap come back together."""

BREAKS = {"backoff_delay": 2}
REPLACE = {
    "base + random.random()": "min(base + random.random(), 30.0)",
}
