"""Limits each attempt, but not the run."""

BREAKS = {"stays_within_budget": 4}
REPLACE = {"asyncio.timeout(limits.max_seconds)": "asyncio.timeout(None)"}
