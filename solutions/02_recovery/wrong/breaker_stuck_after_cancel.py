"""Waits for ever for a probe that was cancelled."""

BREAKS = "CircuitBreaker"
REPLACE = {
    "            if is_probe:": (
        "            if is_probe and not asyncio.current_task().cancelling():"
    )
}
