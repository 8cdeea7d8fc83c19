"""Draws one factor when the file is loaded."""

BREAKS = {"get_retry_delay": 2}
REPLACE = {"random.uniform(0.8, 1.2)": "FACTOR"}
FACTOR = random.uniform(0.8, 1.2)
