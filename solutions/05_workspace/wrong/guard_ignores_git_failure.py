"""Goes on when git fails, and takes its silence for a clean tree."""

BREAKS = {"guard_workspace": 6}
REPLACE = {
    "if done.returncode:": "if False:",
}
