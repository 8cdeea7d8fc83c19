"""Only lengthens the wait after a rate limit."""

BREAKS = {"get_retry_delay": 2}
REPLACE = {
    "return base * random.uniform(0.8, 1.2)": (
        'limited = self.attempts and self.attempts[-1]["error_type"] == "rate_limit"\n'
        "        return base * random.uniform(1 if limited else 0.8, 1.2)"
    )
}
