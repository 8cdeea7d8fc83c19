"""Gives up on a healthy run after twenty calls."""

BREAKS = "agent_loop"
REPLACE = {
    "if usable and (added": ("if len(log) < 20 and usable and (added"),
}
