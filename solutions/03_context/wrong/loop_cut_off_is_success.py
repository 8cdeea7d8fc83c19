"""Resets the other budgets after a cut-off reply."""

BREAKS = {"agent_loop": 2}
REPLACE = {
    "            answer += outcome.text\n": (
        "            answer += outcome.text\n"
        "            counters.backoffs = counters.compactions = 0\n"
    ),
}
