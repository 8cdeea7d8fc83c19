"""Gives up without saying why."""

BREAKS = {"agent_loop": 5}
REPLACE = {
    ", reason=_why(path, outcome)": "",
}
