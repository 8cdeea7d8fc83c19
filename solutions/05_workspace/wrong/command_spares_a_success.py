"""Leaves behind whatever a successful command started."""

BREAKS = {"run_command": 3}
REPLACE = {"os.killpg(process.pid, signal.SIGKILL)": "kill_unless_successful(process)"}


def kill_unless_successful(process):
    if process.returncode != 0:
        os.killpg(process.pid, signal.SIGKILL)
