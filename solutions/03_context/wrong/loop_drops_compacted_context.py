"""Compacts, and then sends the old context again."""

BREAKS = "agent_loop"
REPLACE = {
    "context = await compact(": "await compact(",
}
