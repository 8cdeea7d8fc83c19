"""Kills the command's process group, which is also its own."""

BREAKS = {"run_command": 3}
REPLACE = {
    "start_new_session=True": "start_new_session=False",
    "os.killpg(process.pid, signal.SIGKILL)": (
        "os.killpg(os.getpgid(process.pid), signal.SIGKILL)"
    ),
}
