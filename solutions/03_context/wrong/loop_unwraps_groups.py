"""Logs the first exception of a group in place of the group."""

BREAKS = {"agent_loop": 3}
REPLACE = {
    "outcome = error": 'outcome = getattr(error, "exceptions", [error])[0]',
}
