"""Rolls back with `reset --hard`, which takes the user's work too."""

BREAKS = {"guard_workspace": 5}
REPLACE = {
    '_git(repo, "reset", "--", *agent)': '_git(repo, "reset", "--hard")',
}
