"""Leaves duplicates out of the log."""

BREAKS = {"dispatch_retest": 3}
REPLACE = {"decision = Decision.DUPLICATE": "return Decision.DUPLICATE"}
