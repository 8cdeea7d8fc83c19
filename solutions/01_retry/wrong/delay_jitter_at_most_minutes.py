"""Limits the jitter to five minutes."""

BREAKS = {"get_retry_delay": 2}
REPLACE = {"* random.uniform(0.8, 1.2)": "+ min(0.2 * base, 300) * random.uniform(-1, 1)"}
