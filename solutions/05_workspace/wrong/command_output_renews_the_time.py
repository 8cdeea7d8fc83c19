"""Starts the time-out afresh whenever the command prints something."""

BREAKS = {"run_command": 3}
REPLACE = {"await asyncio.wait_for(process.wait(), timeout)": "await wait(process, log, timeout)"}


async def wait(process, log, timeout):
    while True:
        size = os.path.getsize(log.name)
        try:
            return await asyncio.wait_for(process.wait(), timeout)
        except TimeoutError:
            if os.path.getsize(log.name) == size:
                raise
