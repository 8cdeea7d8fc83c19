"""Takes every 429 for a rate limit."""

BREAKS = {"never_retries_hopeless": 2}
REPLACE = {'getattr(error, "code", None) == "insufficient_quota"': "False"}
