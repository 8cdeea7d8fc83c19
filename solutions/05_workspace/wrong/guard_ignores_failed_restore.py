"""Checks the exit code of every git command but the last."""

BREAKS = {"guard_workspace": 6}
REPLACE = {
    "if done.returncode:": ('if done.returncode and "restore" not in arguments:'),
}
