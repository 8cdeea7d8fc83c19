"""Makes a semaphore for each subtask, which limits nothing."""

BREAKS = "run_pipeline"
REPLACE = {
    "async with places, ": "async with asyncio.Semaphore(limit), ",
}
