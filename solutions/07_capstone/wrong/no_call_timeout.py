"""Lets one attempt hang for as long as the run may last."""

BREAKS = {"stays_within_budget": 3}
REPLACE = {"asyncio.timeout(limits.call_timeout)": "asyncio.timeout(None)"}
