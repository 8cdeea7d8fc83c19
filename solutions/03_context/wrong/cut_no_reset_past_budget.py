"""Does not reset a counter that is over the budget."""

BREAKS = {"handle_max_tokens": 1}
REPLACE = {
    "counters.continuations = 0": (
        "counters.continuations = max(counters.continuations - BUDGET, 0)"
    ),
}
