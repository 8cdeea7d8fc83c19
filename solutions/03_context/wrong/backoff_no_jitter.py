"""Has no jitter, so a herd comes back together."""

BREAKS = {"backoff_delay": 2}
REPLACE = {
    "base + random.random()": "float(base)",
}
