"""Rolls back to the commit that it started from."""

BREAKS = {"guard_workspace": 5}
REPLACE = {
    "claimed: set[str] = set()": (
        "claimed = set()\n"
        '    start = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=repo, text=True)'
    ),
    '_git(repo, "reset", "--", *agent)': (
        '_git(repo, "reset", "--soft", start.strip())\n'
        '            _git(repo, "reset", "--", *agent)'
    ),
}
