"""Returns its results on a cancel, once a subtask has failed."""

BREAKS = {"run_pipeline": 6}
REPLACE = {
    "                return error": (
        "                results[subtask.id] = error\n                return error"
    ),
    "        ends = await asyncio.gather(*map(run, stage))": (
        "        try:\n"
        "            ends = await asyncio.gather(*map(run, stage))\n"
        "        except asyncio.CancelledError:\n"
        "            if any(isinstance(end, Exception) for end in results.values()):\n"
        "                return results\n"
        "            raise"
    ),
}
