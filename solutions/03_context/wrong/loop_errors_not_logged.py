"""Drops a failed call from the log as well as from the context."""

BREAKS = {"agent_loop": 3}
REPLACE = {
    "log.append(outcome)": "log += [outcome] * isinstance(outcome, Reply)",
}
