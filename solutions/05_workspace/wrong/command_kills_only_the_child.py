"""Kills the command, and lets its children live on."""

BREAKS = {"run_command": 3}
REPLACE = {
    "os.killpg(process.pid, signal.SIGKILL)": "process.kill()",
}
