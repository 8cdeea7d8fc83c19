"""Sleeps on the event loop between SIGTERM and SIGKILL."""

BREAKS = {"run_command": 1}
REPLACE = {
    "os.killpg(process.pid, signal.SIGKILL)": "end_group(process.pid)",
}


def end_group(group):
    import time

    os.killpg(group, signal.SIGTERM)
    time.sleep(0.5)
    os.killpg(group, signal.SIGKILL)
