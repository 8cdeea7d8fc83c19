"""The process inside the sandbox: it collects the lab once, then forks for each answer.

It never reads an answer, so no fork inherits an earlier one. In bubblewrap it is process 1, which
answers cannot signal. It speaks JSON lines: after the settings, each answer gets a result from the
fork and then a word from the server on whether it is still as it was.
"""

import ctypes
import gc
import json
import os
import select
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.processes import budget  # noqa: F401  (or every fork would import it)
from pytest_agentlab.processes.grader import Grader, open_grader
from pytest_agentlab.processes.process import can_fork

_SET_DUMPABLE, _SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVS = 4, 36, 38
_OWN_STATE = ("limits", "oom_score_adj", "coredump_filter", "timerslack_ns", "autogroup")
_SHARED_STATE = ("sysvipc/shm", "sysvipc/sem", "sysvipc/msg", "keys")


class _Pipes:
    """Our standard input and output, moved out of the way of whatever the checks print."""

    def __init__(self) -> None:
        self.requests, self.replies = os.dup(0), os.dup(1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def mute(self) -> None:
        """Let go of the log of our start, the one file outside the sandbox that we hold."""
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, 1)
        os.dup2(nowhere, 2)

    def receive(self) -> Any:
        with open(self.requests, "rb", closefd=False) as pipe:
            return json.loads(pipe.readline() or "null")

    def send(self, **message: object) -> None:
        with open(self.replies, "wb", closefd=False) as pipe:
            pipe.write(json.dumps(message).encode() + b"\n")


def main() -> None:
    pipes = _Pipes()
    settings = pipes.receive()
    lab = Lab(Path(settings["lab"]))
    try:
        with open_grader(lab, seed=settings["seed"], hidden=True) as grader:
            grader.warm_up()
            _confine(settings["user"], settings["limits"])
            forks = can_fork()
            blank = grader.suite.blank(Answer("", "", "")).to_json()
            pipes.mute()
            pipes.send(blank=blank, forks=forks, seconds=sum(c.timeout for c in grader.checks))
            _serve(grader, pipes, forks)
    except InputError as error:
        pipes.send(error=str(error))


def _confine(user: int, limits: dict[str, int]) -> None:
    if sys.platform != "linux":
        return
    import resource

    for name, limit in limits.items():
        kind = getattr(resource, f"RLIMIT_{name}")
        limit = min([limit, *(old for old in resource.getrlimit(kind) if old >= 0)])
        resource.setrlimit(kind, (limit, limit))
    if user:
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
    _prctl(_SET_DUMPABLE, 0)  # no ptrace, and no way in through /proc
    _prctl(_SET_NO_NEW_PRIVS, 1)
    _prctl(_SET_CHILD_SUBREAPER, 1)


def _serve(grader: Grader, pipes: _Pipes, forks: bool) -> None:
    if not forks:  # workers are spawned, and so inherit nothing either
        while request := pipes.receive():
            pipes.send(result=grader.grade(Answer(**request)).to_json())
            pipes.send(reusable=True)
        return
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # process 1 only gets the signals that it handles
    alone = os.getpid() == 1
    folders = [os.environ["TMPDIR"], *(["/dev/shm", "/dev/mqueue"] if alone else [])]
    kept = set(_entries(folders))
    before = _state(folders, grader.suite.lab, alone)
    gc.collect()
    gc.freeze()
    while _grade_in_fork(grader, pipes):
        for path in set(_entries(folders)) - kept:
            shutil.rmtree(path, ignore_errors=True)
            with suppress(OSError):
                os.unlink(path)
        # What cannot be put right goes with the sandbox, and the next answer gets a new one.
        pipes.send(reusable=_state(folders, grader.suite.lab, alone) == before)


def _grade_in_fork(grader: Grader, pipes: _Pipes) -> bool:
    """Have a fork read and grade one answer. False once nobody is listening."""
    ended, alive = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.close(ended)
            _grade(grader, pipes, alive)
        except Exception as error:
            pipes.send(failure=f"{type(error).__name__}: {error}"[:300])
        finally:
            os._exit(0)
    os.close(alive)
    hang_ups = select.poll()
    hang_ups.register(ended, 0)
    hang_ups.register(pipes.requests, 0)
    while not (events := dict(hang_ups.poll(1000))):
        if os.waitpid(child, os.WNOHANG | os.WUNTRACED)[0]:  # the answer has stopped it
            break
    os.close(ended)
    _end_descendants(child if ended in events else None)
    return pipes.requests not in events


def _grade(grader: Grader, pipes: _Pipes, alive: int) -> None:
    ours = [pipes.requests, pipes.replies, alive]

    def leave_behind() -> None:
        while ours:
            os.close(ours.pop())
        _prctl(_SET_DUMPABLE, 1)  # the supervisor measures its workers through /proc

    os.register_at_fork(after_in_child=leave_behind)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if request := pipes.receive():
        pipes.send(result=grader.grade(Answer(**request)).to_json())


def _end_descendants(exiting: int | None) -> None:
    if exiting:
        os.waitpid(exiting, 0)
    with suppress(ChildProcessError):  # raised once there is no child left
        while True:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
            if os.getpid() == 1:
                with suppress(ProcessLookupError):
                    os.kill(-1, signal.SIGKILL)  # everything else in our own namespace
            else:
                for process in psutil.Process().children(recursive=True):
                    with suppress(psutil.Error):
                        process.kill()
            os.wait()


def _entries(folders: list[str]) -> list[str]:
    with suppress(OSError):
        return sorted(os.path.join(each, name) for each in folders for name in os.listdir(each))
    return []


def _state(folders: list[str], lab: Lab, alone: bool) -> list[object]:
    """All that a process of our own user could change for the answers after it."""
    state: list[object] = [_entries(folders), os.getpriority(os.PRIO_PROCESS, 0)]
    state += [os.sched_getaffinity(0), os.sched_getscheduler(0), psutil.Process().ionice()]
    files = [Path("/proc/self", name) for name in _OWN_STATE]
    files += [Path("/proc", name) for name in _SHARED_STATE if alone]
    for path in files:
        with suppress(OSError):
            state.append(path.read_bytes())
    for path in [] if alone else sorted(lab.folder.parent.rglob("*")):
        with suppress(OSError):
            state.append((path, path.lstat().st_ctime_ns))
    for folder in folders:
        with suppress(OSError):
            state.append(os.stat(folder).st_mode)
            state.append(os.listxattr(folder))
    return state


def _prctl(option: int, value: int) -> None:
    _LIBC.prctl(option, value, 0, 0, 0)


_LIBC: Any = ctypes.CDLL(None) if sys.platform == "linux" else None
