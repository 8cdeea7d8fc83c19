"""Has no jitter."""

BREAKS = {"get_retry_delay": 2}
REPLACE = {"base * random.uniform(0.8, 1.2)": "float(base)"}
