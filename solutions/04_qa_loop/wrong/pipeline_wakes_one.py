"""Wakes only the first waiter, which may be waiting for another file."""

import contextlib

BREAKS = {"run_pipeline": 5}
REPLACE = {
    "async with AsyncExitStack() as held:": (
        "async with turn(subtask, running, changed, limit), AsyncExitStack() as held:"
    ),
    "    places = ": ("    running, changed = [], asyncio.Condition()\n    places = "),
}


@contextlib.asynccontextmanager
async def turn(subtask, running, changed, limit):
    async with changed:
        while len(running) >= limit or any({*s.files} & {*subtask.files} for s in running):
            await changed.wait()
        running.append(subtask)
    yield
    async with changed:
        running.remove(subtask)
        changed.notify()
