"""Stops when half of max_seconds has gone."""

BREAKS = {"finishes": 3}
REPLACE = {"timeout(limits.max_seconds)": "timeout(limits.max_seconds / 2)"}
