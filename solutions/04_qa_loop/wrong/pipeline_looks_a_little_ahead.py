"""Considers only ten subtasks at a time, or twice the limit."""

BREAKS = {"run_pipeline": 5}
REPLACE = {
    "async with AsyncExitStack() as held:": "async with window, AsyncExitStack() as held:",
    "    places = ": "    window = asyncio.Semaphore(max(10, 2 * limit))\n    places = ",
}
