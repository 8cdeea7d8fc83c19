"""Leaves duplicates out of the log."""

BREAKS = "dispatch_retest"
REPLACE = {"decision = Decision.DUPLICATE": "return Decision.DUPLICATE"}
