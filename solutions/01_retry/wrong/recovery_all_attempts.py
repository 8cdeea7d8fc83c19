"""Counts every attempt, so a success resets nothing."""

BREAKS = {"decide_recovery": [1, 3]}
REPLACE = {"failures = session.consecutive_failures": "failures = session.attempt_count"}
