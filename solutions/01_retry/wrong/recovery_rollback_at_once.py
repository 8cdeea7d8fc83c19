"""Rolls back after a single failure."""

BREAKS = "decide_recovery"
REPLACE = {"failures >= 2": "failures >= 1"}
