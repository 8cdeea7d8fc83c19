"""Ignores `limit`."""

BREAKS = {"run_pipeline": 4}
REPLACE = {
    "asyncio.Semaphore(limit)": "asyncio.Semaphore(3)",
}
