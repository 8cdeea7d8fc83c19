"""Sleeps with time.sleep, which stops every other task."""

BREAKS = "wait_for_resume"
REPLACE = {"await asyncio.sleep(": "time.sleep("}
