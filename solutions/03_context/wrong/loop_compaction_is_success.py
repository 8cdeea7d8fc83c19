"""Resets the other budgets after a compaction."""

BREAKS = {"agent_loop": 2}
REPLACE = {
    "counters.compactions += 1": "counters = Counters(compactions=counters.compactions + 1)",
}
