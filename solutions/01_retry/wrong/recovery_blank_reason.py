"""Gives no reason for a retry."""

BREAKS = {"decide_recovery": []}
REPLACE = {'"The retry budget is not used up."': '" "'}
