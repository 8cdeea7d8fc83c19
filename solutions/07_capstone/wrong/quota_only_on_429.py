"""Looks at the code only when the status is 429."""

BREAKS = {"never_retries_hopeless": 2}
REPLACE = {'return getattr(error, "code"': 'return status == 429 and getattr(error, "code"'}
