"""Only ever lengthens the delay."""

BREAKS = {"get_retry_delay": 2}
REPLACE = {"uniform(0.8, 1.2)": "uniform(1.0, 1.2)"}
