"""Removes the agent's new files with `git clean`, and the user's with them."""

BREAKS = {"guard_workspace": 5}
REPLACE = {
    "(repo / name).unlink(missing_ok=True)": '_git(repo, "clean", "-fd")',
}
