"""Escalates an AUTH failure before rolling back: rules 1 and 2 are out of order."""

BREAKS = {"decide_recovery": 1}
REPLACE = {"failures >= 2": 'failures >= 2 and last_error != "auth"'}
