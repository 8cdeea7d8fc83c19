"""Kills the command, and lets its children live on."""

BREAKS = "run_command"
REPLACE = {
    "os.killpg(process.pid, signal.SIGKILL)": "process.kill()",
}
