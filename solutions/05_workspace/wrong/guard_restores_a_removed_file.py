"""Takes a file for tracked if HEAD had it at the start."""

BREAKS = {"guard_workspace": 5}
REPLACE = {
    "    claimed: set[str] = set()": (
        '    claimed: set[str] = set()\n    known = set(_git(repo, "ls-files", "-z"))'
    ),
    '            if tracked := _git(repo, "ls-files", "-z", "--", *agent):': (
        '            if tracked := known & agent | set(_git(repo, "ls-files", "-z", "--", *agent)):'
    ),
}
