"""Restores from the index, so what the agent staged stays."""

BREAKS = {"guard_workspace": 5}
REPLACE = {
    '_git(repo, "reset", "--", *agent)': "pass",
}
