"""Takes every mention of concurrency for rule 3, whatever the status."""

BREAKS = {"classify_error": 3}
REPLACE = {"400 in statuses and ": ""}
