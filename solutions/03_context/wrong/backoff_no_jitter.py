"""Has no jitter, so a herd comes back together."""

BREAKS = "backoff_delay"
REPLACE = {
    "base + random.random()": "float(base)",
}
