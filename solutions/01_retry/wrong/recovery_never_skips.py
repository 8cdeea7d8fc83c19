"""Escalates even a task that could be skipped."""

BREAKS = {"decide_recovery": 4}
REPLACE = {"if is_skippable:": "if False:"}
