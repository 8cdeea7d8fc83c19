"""Ignores the max_retries that it is given."""

BREAKS = "decide_recovery"
REPLACE = {" if max_retries is None else max_retries": ""}
