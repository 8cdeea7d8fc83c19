"""Restores from the index, so what the agent staged stays."""

BREAKS = "guard_workspace"
REPLACE = {
    '_git(repo, "reset", "--", *agent)': "pass",
}
