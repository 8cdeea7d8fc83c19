"""Sleeps with time.sleep, which stops every other task."""

BREAKS = {"wait_for_resume": 3}
REPLACE = {"await asyncio.sleep(": "time.sleep("}
