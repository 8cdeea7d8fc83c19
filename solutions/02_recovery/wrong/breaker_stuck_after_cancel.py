"""Waits for ever for a probe that was cancelled."""

BREAKS = {"CircuitBreaker": 6}
REPLACE = {
    "            if is_probe:": (
        "            if is_probe and not asyncio.current_task().cancelling():"
    )
}
