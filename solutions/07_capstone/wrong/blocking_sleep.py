"""Waits with time.sleep, so that neither a cancel nor the deadline can reach it."""

BREAKS = ["stops_on_cancel", "stays_within_budget"]
REPLACE = {"await asyncio.sleep(": "time.sleep("}
