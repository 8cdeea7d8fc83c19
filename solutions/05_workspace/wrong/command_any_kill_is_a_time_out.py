"""Works out `timed_out` from the exit code."""

BREAKS = {"run_command": 4}
REPLACE = {"timed_out, len(tail)": "process.returncode < 0, len(tail)"}
