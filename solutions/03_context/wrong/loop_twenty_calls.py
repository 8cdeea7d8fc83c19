"""Gives up on a healthy run after twenty calls."""

BREAKS = "agent_loop"
REPLACE = {
    "if isinstance(outcome, Reply) and (added": (
        "if len(log) < 20 and isinstance(outcome, Reply) and (added"
    ),
}
