"""Rebuilds each result, and loses any other key that it has."""

BREAKS = "agent_loop"
REPLACE = {
    ("results = [await run_tool(call) for call in outcome.tool_calls]"): (
        "results = [await run_tool(call) for call in outcome.tool_calls]\n"
        '                keys = ("type", "tool_use_id", "content", "is_error")\n'
        "                results = [{key: each[key] for key in keys} for each in results]"
    ),
}
