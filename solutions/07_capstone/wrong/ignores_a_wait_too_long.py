"""Uses its own backoff when the server's wait does not fit in the run."""

BREAKS = {"waits_as_asked": 2}
REPLACE = {
    ("await asyncio.sleep(max(backoff, _asked_wait(error)))"): (
        "asked = _asked_wait(error)\n"
        "            await asyncio.sleep(max(backoff, asked if asked < limits.max_seconds els"
        "e 0))"
    ),
}
