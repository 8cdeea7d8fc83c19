"""Takes a budget of 0 for None, as `max_retries or ...` does."""

BREAKS = {"decide_recovery": 3}
REPLACE = {"if max_retries is None else": "if not max_retries else"}
