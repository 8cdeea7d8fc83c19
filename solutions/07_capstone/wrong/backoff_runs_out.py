"""Has a backoff only for the first five retries."""

BREAKS = {"waits_as_asked": 1}
REPLACE = {
    "backoff = min(2**retries, 30) + random.random()": "backoff = 2**retries if retries < 5 else 0",
}
