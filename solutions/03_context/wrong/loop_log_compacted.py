"""Clears the log along with the context."""

BREAKS = {"agent_loop": 3}
REPLACE = {
    "counters.compactions += 1": ("counters.compactions += 1\n            log.clear()"),
}
