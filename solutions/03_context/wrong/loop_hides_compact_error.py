"""Swallows an exception from `compact`."""

BREAKS = {"agent_loop": 6}
REPLACE = {
    "context = await compact(context, summarize)": (
        "try:\n"
        "                context = await compact(context, summarize)\n"
        "            except Exception:\n"
        "                pass"
    ),
}
