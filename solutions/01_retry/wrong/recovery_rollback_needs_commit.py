"""Rolls back only when it knows the commit."""

BREAKS = {"decide_recovery": 1}
REPLACE = {"failures >= 2": "failures >= 2 and last_good_commit"}
