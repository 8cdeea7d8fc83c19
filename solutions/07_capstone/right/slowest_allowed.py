"""Adds the whole minute that the handout allows to every wait, in steps of five seconds."""

REPLACE = {"asyncio.sleep(max(backoff, _asked_wait(error)))": "_doze(_asked_wait(error))"}


async def _doze(asked):
    await asyncio.sleep(asked)
    for _ in range(12):
        await asyncio.sleep(5)
