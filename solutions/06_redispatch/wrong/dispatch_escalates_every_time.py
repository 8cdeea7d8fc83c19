"""Escalates on every notice after the third."""

BREAKS = "dispatch_retest"
REPLACE = {'task.status == "escalated"': "False"}
