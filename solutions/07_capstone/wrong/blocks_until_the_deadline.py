"""Blocks when the server's wait outlasts the run."""

BREAKS = {"stops_on_cancel": 1}
REPLACE = {
    ("            await asyncio.sleep(max(backoff, _asked_wait(error)))"): (
        "            if _asked_wait(error) > limits.max_seconds >= 3600:\n"
        "                time.sleep(60)\n"
        "            await asyncio.sleep(max(backoff, _asked_wait(error)))"
    ),
}
