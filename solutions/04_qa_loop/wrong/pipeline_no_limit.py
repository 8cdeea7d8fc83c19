"""Makes a semaphore for each subtask, which limits nothing."""

BREAKS = {"run_pipeline": 4}
REPLACE = {
    "async with places, ": "async with asyncio.Semaphore(limit), ",
}
