"""Resets the other budgets after a compaction."""

BREAKS = "agent_loop"
REPLACE = {
    "counters.compactions += 1": "counters = Counters(compactions=counters.compactions + 1)",
}
