"""Takes a new folder for one change."""

BREAKS = {"guard_workspace": 1}
REPLACE = {
    '"--untracked-files=all"': '"--untracked-files=normal"',
}
