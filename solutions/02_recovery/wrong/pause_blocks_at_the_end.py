"""Blocks the event loop in its last, short sleep."""

BREAKS = {"wait_for_resume": [3, 7]}
REPLACE = {
    "await asyncio.sleep(min(POLL_SECONDS, left))": (
        "time.sleep(left) if left < POLL_SECONDS else await asyncio.sleep(POLL_SECONDS)"
    ),
}
