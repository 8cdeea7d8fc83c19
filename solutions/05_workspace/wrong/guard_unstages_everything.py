"""Unstages the user's files along with the agent's."""

BREAKS = {"guard_workspace": 5}
REPLACE = {
    '_git(repo, "reset", "--", *agent)': '_git(repo, "reset")',
}
