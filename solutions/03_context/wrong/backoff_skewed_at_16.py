"""Its jitter is uniform only for short waits and at the cap."""

BREAKS = {"backoff_delay": 2}
REPLACE = {
    "base + random.random()": "base + random.random() ** (2 if base in (8, 16) else 1)",
}
