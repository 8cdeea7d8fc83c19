"""Takes a time-out of 0 for none."""

BREAKS = {"run_command": 3}
REPLACE = {
    "process.wait(), timeout)": "process.wait(), timeout or None)",
}
