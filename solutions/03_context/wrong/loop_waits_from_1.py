"""Starts its waits at delay(1)."""

BREAKS = "agent_loop"
REPLACE = {
    "delay(counters.backoffs)": "delay(counters.backoffs + 1)",
}
