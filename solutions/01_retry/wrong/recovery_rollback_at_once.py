"""Rolls back after a single failure."""

BREAKS = {"decide_recovery": 1}
REPLACE = {"failures >= 2": "failures >= 1"}
