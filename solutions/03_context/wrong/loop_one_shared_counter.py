"""Spends one budget of 3 on all the paths."""

BREAKS = {"agent_loop": 1}
REPLACE = {
    "counters.compactions < BUDGET": "sum(vars(counters).values()) < BUDGET",
    "counters.backoffs < BUDGET": "sum(vars(counters).values()) < BUDGET",
}
