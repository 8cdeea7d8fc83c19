"""Caps after the jitter, so clients at the cap bunch up."""

BREAKS = {"get_retry_delay": 3}
REPLACE = {
    "base * random.uniform(0.8, 1.2)": "min(base * random.uniform(0.8, 1.2), config.max_delay)"
}
