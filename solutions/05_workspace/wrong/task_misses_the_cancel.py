"""Catches Exception, which CancelledError is not."""

BREAKS = "run_task"
REPLACE = {
    "(Exception, asyncio.CancelledError)": "Exception",
}
