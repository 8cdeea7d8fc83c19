"""Takes a negative budget for none given."""

BREAKS = {"decide_recovery": 3}
REPLACE = {"if max_retries is None else": "if max_retries is None or max_retries < 0 else"}
