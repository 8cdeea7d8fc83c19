"""Calls choose_recovery, whatever it was passed."""

BREAKS = "agent_loop"
REPLACE = {
    "path = choose(outcome)": "path = choose_recovery(outcome)",
}
