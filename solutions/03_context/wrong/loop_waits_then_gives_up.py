"""Waits once more before giving up."""

BREAKS = {"agent_loop": 1}
REPLACE = {
    "            return RunResult(log, gave_up": (
        "            await asyncio.sleep(delay(3) * (path is Recovery.BACK_OFF))\n"
        "            return RunResult(log, gave_up"
    ),
}
