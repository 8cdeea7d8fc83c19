"""Takes a new folder for one change."""

BREAKS = "guard_workspace"
REPLACE = {
    '"--untracked-files=all"': '"--untracked-files=normal"',
}
