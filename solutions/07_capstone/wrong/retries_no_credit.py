"""Takes every 429 for a rate limit."""

BREAKS = "never_retries_hopeless"
REPLACE = {'getattr(error, "code", None) == "insufficient_quota"': "False"}
