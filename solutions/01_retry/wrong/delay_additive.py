"""Adds the same jitter to every base."""

BREAKS = {"get_retry_delay": 2}
REPLACE = {"base * random.uniform(0.8, 1.2)": "base + min(base, 2) * random.uniform(-0.2, 0.2)"}
