"""Sets a floor of 3 ms."""

BREAKS = {"get_retry_delay": 1}
REPLACE = {
    "return base * random.uniform(0.8, 1.2)": "return max(base * random.uniform(0.8, 1.2), 0.003)"
}
