"""Sends the group SIGTERM, and SIGKILL only to the command itself."""

BREAKS = {"run_command": 3}
REPLACE = {
    "os.killpg(process.pid, signal.SIGKILL)": (
        "os.killpg(process.pid, signal.SIGTERM)\n            process.kill()"
    ),
}
