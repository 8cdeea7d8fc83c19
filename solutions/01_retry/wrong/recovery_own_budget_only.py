"""Ignores the max_retries that it is given."""

BREAKS = {"decide_recovery": 3}
REPLACE = {" if max_retries is None else max_retries": ""}
