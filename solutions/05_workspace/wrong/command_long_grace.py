"""Waits for over a second between SIGTERM and SIGKILL."""

BREAKS = {"run_command": 3}
REPLACE = {
    "os.killpg(process.pid, signal.SIGKILL)": "await end_group(process.pid)",
}


async def end_group(group):
    os.killpg(group, signal.SIGTERM)
    await asyncio.sleep(1.5)
    os.killpg(group, signal.SIGKILL)
