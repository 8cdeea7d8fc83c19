"""Swallows a tool's exception when a reply has several calls."""

BREAKS = {"agent_loop": 6}
REPLACE = {
    ("results = [await run_tool(call) for call in outcome.tool_calls]"): (
        "calls = outcome.tool_calls\n"
        "                results = await asyncio.gather(\n"
        "                    *map(run_tool, calls), return_exceptions=len(calls) > 1\n"
        "                )"
    ),
}
