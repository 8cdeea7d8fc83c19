"""Returns at a cancel, but leaves the conversation running."""

BREAKS = {"stops_on_cancel": 2}
REPLACE = {"await _converse(": "await _shielded("}


async def _shielded(task, model, tools, log, limits):
    work = asyncio.wait_for(_converse(task, model, tools, log, limits), limits.max_seconds)
    return await asyncio.shield(work)
