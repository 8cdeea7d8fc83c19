"""Asks for the group of a process that has already gone."""

BREAKS = {"run_command": 3}
REPLACE = {
    "os.killpg(process.pid, signal.SIGKILL)": (
        "os.killpg(os.getpgid(process.pid), signal.SIGKILL)"
    ),
}
