"""Runs a tool call that was cut off."""

BREAKS = "agent_loop"
REPLACE = {
    "if path is Recovery.NORMAL:": "if path is Recovery.NORMAL or outcome.tool_calls:",
}
