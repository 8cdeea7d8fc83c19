"""Has no jitter."""

BREAKS = "get_retry_delay"
REPLACE = {"base * random.uniform(0.8, 1.2)": "float(base)"}
