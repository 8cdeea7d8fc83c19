"""Chooses between the two ends of the range."""

BREAKS = {"get_retry_delay": 2}
REPLACE = {"random.uniform(0.8, 1.2)": "random.choice([0.8, 1.2])"}
