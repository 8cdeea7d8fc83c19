"""Escalates on every notice after the third."""

BREAKS = {"dispatch_retest": 2}
REPLACE = {'task.status == "escalated"': "False"}
