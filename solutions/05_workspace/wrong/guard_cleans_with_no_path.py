"""Runs `git clean` on the agent's new files, even if there are none."""

BREAKS = {"guard_workspace": 5}
REPLACE = {
    "            for name in agent:\n": (
        '            new = _git(repo, "ls-files", "-z", "--others", "--", *agent)\n'
        '            _git(repo, "clean", "--force", "--", *new)\n'
        "            for name in agent:\n"
    ),
}
