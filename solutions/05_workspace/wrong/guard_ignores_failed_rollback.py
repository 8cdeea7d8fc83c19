"""Checks the exit code of `git status` only."""

BREAKS = {"guard_workspace": 6}
REPLACE = {
    "if done.returncode:": ('if done.returncode and "status" in arguments:'),
}
