"""Keeps the first lines, not the last."""

BREAKS = "run_command"
REPLACE = {
    "[-MAX_LINES:]": "[:MAX_LINES]",
}
