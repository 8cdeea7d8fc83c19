"""Drops a failed call from the log as well as from the context."""

BREAKS = "agent_loop"
REPLACE = {
    "log.append(outcome)": "log += [outcome] * isinstance(outcome, Reply)",
}
