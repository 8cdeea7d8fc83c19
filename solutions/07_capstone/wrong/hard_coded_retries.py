"""Ignores limits.max_retries, and so makes too many retries or too few."""

BREAKS = {"stays_within_budget": 1, "finishes": 3}
REPLACE = {"retries == limits.max_retries": "retries == 2"}
