"""Resets the loop's counters too."""

BREAKS = "handle_max_tokens"
REPLACE = {
    "counters.continuations = 0": (
        "counters.continuations = counters.compactions = counters.backoffs = 0"
    ),
}
