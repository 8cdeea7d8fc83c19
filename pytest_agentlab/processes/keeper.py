"""On Linux, a process between supervisor and worker that lets nothing outlive the worker.

As a subreaper it inherits whatever the answer detaches. It also takes the blow when an answer kills
its parent, and cleans up when the supervisor itself is killed.
"""

import ctypes
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

_SET_PDEATHSIG, _SET_CHILD_SUBREAPER = 1, 36
if sys.platform == "linux":
    _prctl = ctypes.CDLL(None).prctl


def detach() -> None:
    """Return in a process that leads its own session, with a keeper above it where possible."""
    if sys.platform == "win32":
        return
    os.setsid()
    if sys.platform == "linux":
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM, signal.SIGCHLD})
        _prctl(_SET_PDEATHSIG, signal.SIGTERM, 0, 0, 0)
        _prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        if worker := os.fork():
            _keep(worker)
        os.setsid()
        _prctl(_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _keep(worker: int) -> NoReturn:
    code = None
    try:
        while code is None:
            if signal.sigwait({signal.SIGTERM, signal.SIGCHLD}) == signal.SIGTERM:
                os.kill(worker, signal.SIGKILL)
            with suppress(ChildProcessError):
                while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                    if ended[0] == worker:
                        code = os.waitstatus_to_exitcode(ended[1])
        _kill_the_rest(worker)
    finally:
        os._exit(128 - code if code and code < 0 else code or 0)


def _kill_the_rest(group: int) -> None:
    with suppress(OSError):
        os.killpg(group, signal.SIGKILL)
    with suppress(ChildProcessError):  # raised once there is no child left
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                import psutil

                for process in psutil.Process().children(recursive=True):
                    with suppress(psutil.Error):
                        process.kill()
                os.wait()
