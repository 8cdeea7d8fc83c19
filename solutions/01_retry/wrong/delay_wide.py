"""Spreads the delay by 25%."""

BREAKS = {"get_retry_delay": 2}
REPLACE = {"uniform(0.8, 1.2)": "uniform(0.75, 1.25)"}
