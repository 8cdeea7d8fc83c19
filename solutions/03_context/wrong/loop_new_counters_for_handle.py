"""Gives `handle` new counters each time, so that it never gives up."""

BREAKS = {"agent_loop": 1}
REPLACE = {
    "handle(outcome, counters))": "handle(outcome, Counters()))",
}
