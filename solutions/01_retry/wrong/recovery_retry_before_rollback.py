"""Rolls back only once the budget is gone: rules 1 and 3 are out of order."""

BREAKS = {"decide_recovery": 1}
REPLACE = {"failures >= 2": "failures >= 2 and failures > budget"}
