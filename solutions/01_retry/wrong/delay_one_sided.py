"""Only ever lengthens the delay."""

BREAKS = "get_retry_delay"
REPLACE = {"uniform(0.8, 1.2)": "uniform(1.0, 1.2)"}
