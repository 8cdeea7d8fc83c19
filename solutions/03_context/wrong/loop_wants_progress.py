"""Gives up when a compaction changes nothing."""

BREAKS = {"agent_loop": 1}
REPLACE = {
    "context = await compact(context, summarize)": (
        "before, context = context, await compact(context, summarize)\n"
        "            if context == before:\n"
        '                return RunResult(log, gave_up=path, reason="No progress.")'
    ),
}
