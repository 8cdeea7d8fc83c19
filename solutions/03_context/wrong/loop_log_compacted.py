"""Clears the log along with the context."""

BREAKS = "agent_loop"
REPLACE = {
    "counters.compactions += 1": ("counters.compactions += 1\n            log.clear()"),
}
