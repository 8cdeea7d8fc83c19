"""Ignores `limit`."""

BREAKS = "run_pipeline"
REPLACE = {
    "asyncio.Semaphore(limit)": "asyncio.Semaphore(3)",
}
