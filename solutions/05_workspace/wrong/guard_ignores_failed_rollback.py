"""Checks the exit code of `git status` only."""

BREAKS = "guard_workspace"
REPLACE = {
    "if done.returncode:": ('if done.returncode and "status" in arguments:'),
}
