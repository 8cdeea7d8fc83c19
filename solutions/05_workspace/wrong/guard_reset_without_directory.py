"""Runs `reset --hard` and `clean` wherever the process happens to be."""

BREAKS = {"guard_workspace": 5}
REPLACE = {
    '_git(repo, "reset", "--", *agent)': ('os.system("git reset --hard; git clean -fdx")'),
}
