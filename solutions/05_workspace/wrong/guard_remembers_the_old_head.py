"""Brings back only the files that HEAD had at the start."""

BREAKS = {"guard_workspace": 5}
REPLACE = {
    "    claimed: set[str] = set()": (
        '    claimed: set[str] = set()\n    known = set(_git(repo, "ls-files", "-z"))'
    ),
    '            if tracked := _git(repo, "ls-files", "-z", "--", *agent):': (
        '            if tracked := known & set(_git(repo, "ls-files", "-z", "--", *agent)):'
    ),
}
