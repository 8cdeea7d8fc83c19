"""Draws factors near 1 more often."""

BREAKS = {"get_retry_delay": 2}
REPLACE = {"random.uniform(0.8, 1.2)": "random.triangular(0.8, 1.2)"}
