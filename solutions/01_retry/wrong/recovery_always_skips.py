"""Skips even a task that is needed."""

BREAKS = {"decide_recovery": 5}
REPLACE = {"if is_skippable:": "if True:"}
