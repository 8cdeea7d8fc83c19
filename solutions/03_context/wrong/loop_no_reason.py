"""Gives up without saying why."""

BREAKS = "agent_loop"
REPLACE = {
    ", reason=_why(path, outcome)": "",
}
