"""Finishes on end_turn, even if the reply has tool calls."""

BREAKS = "agent_loop"
REPLACE = {
    "if not outcome.tool_calls:": 'if outcome.stop_reason != "tool_use":',
}
