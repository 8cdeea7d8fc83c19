"""Waits once more before giving up."""

BREAKS = "agent_loop"
REPLACE = {
    "            return RunResult(log, gave_up": (
        "            await asyncio.sleep(delay(3) * (path is Recovery.BACK_OFF))\n"
        "            return RunResult(log, gave_up"
    ),
}
