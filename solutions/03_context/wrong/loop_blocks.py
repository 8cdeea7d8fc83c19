"""Waits with time.sleep, which stops every other task."""

import time

BREAKS = "agent_loop"
REPLACE = {
    "await asyncio.sleep(delay(counters": "pause(delay(counters",
}


def pause(seconds):
    time.sleep(seconds)
