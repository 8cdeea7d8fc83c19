"""Searches only the last 1,000 rows of the log."""

BREAKS = {"dispatch_retest": 2}
REPLACE = {
    "FROM decisions WHERE": "FROM (SELECT * FROM decisions ORDER BY number DESC LIMIT 1000) WHERE"
}
