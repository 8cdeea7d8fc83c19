"""Keeps the first lines, not the last."""

BREAKS = {"run_command": 5}
REPLACE = {
    "[-MAX_LINES:]": "[:MAX_LINES]",
}
