"""Draws the factor from a bell curve, cut to the range."""

BREAKS = {"get_retry_delay": 2}
REPLACE = {"random.uniform(0.8, 1.2)": "min(max(random.gauss(1, 0.1), 0.8), 1.2)"}
