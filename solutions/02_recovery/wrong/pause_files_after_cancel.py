"""Cleans up after a return, but not after a cancel."""

BREAKS = {"wait_for_resume": 7}
REPLACE = {
    "    finally:\n        for file in (pause, resume):": (
        "    finally:\n"
        "        for file in () if asyncio.current_task().cancelling() else (pause, "
        "resume):"
    )
}
