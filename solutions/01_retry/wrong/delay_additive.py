"""Adds the same jitter to every base."""

BREAKS = "get_retry_delay"
REPLACE = {"base * random.uniform(0.8, 1.2)": "base + min(base, 2) * random.uniform(-0.2, 0.2)"}
