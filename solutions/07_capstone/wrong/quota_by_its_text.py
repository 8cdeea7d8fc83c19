"""Looks for a spent quota in the text, where a rate limit may name one too."""

BREAKS = ["never_retries_hopeless", "finishes"]
REPLACE = {'getattr(error, "code", None) == "insufficient_quota"': '"quota" in str(error)'}
