"""Gives up after 20 errors in the whole run."""

BREAKS = {"agent_loop": 2}
REPLACE = {
    "counters.backoffs < BUDGET": "counters.backoffs < BUDGET and _errors(log) < 20",
}


def _errors(log):
    return sum(isinstance(outcome, Exception) for outcome in log)
