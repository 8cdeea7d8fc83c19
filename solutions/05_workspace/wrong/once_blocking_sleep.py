"""Sleeps in a way that no cancel can interrupt."""

BREAKS = {"run_once": 4}
REPLACE = {
    "await asyncio.sleep(RETRY_DELAY)": "pause()",
}


def pause():
    import time

    time.sleep(RETRY_DELAY)
