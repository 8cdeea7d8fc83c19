"""Catches Exception, which CancelledError is not."""

BREAKS = {"run_task": 4}
REPLACE = {
    "(Exception, asyncio.CancelledError)": "Exception",
}
