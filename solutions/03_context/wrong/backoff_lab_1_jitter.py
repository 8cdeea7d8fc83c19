"""Multiplies by lab 1's factor."""

BREAKS = {"backoff_delay": 2}
REPLACE = {
    "base + random.random()": "base * random.uniform(0.8, 1.2)",
}
