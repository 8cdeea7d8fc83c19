"""Ignores limits.max_retries."""

BREAKS = {"stays_within_budget": 1}
REPLACE = {"retries == limits.max_retries": "retries == 2"}
