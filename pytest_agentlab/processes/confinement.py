"""What a warm grader does to itself, so that no answer can affect the answers after it."""

import os
import sys
from contextlib import suppress

import psutil

from pytest_agentlab.processes.channel import Message
from pytest_agentlab.processes.children import SET_DUMPABLE, SET_NO_NEW_PRIVS, prctl

_OWN_STATE = ("limits", "oom_score_adj", "coredump_filter", "timerslack_ns", "autogroup")
_NAMESPACE_STATE = ("sysvipc/shm", "sysvipc/sem", "sysvipc/msg", "keys")


def confine(
    user: int, limits: dict[str, int], landlock: Message | None, *, own_servers: bool
) -> None:
    """Take on the limits, become `user` unless that is 0, and enter Landlock if told to."""
    if sys.platform != "linux":
        return
    import resource

    from pytest_agentlab.processes.landlock import restrict

    for name, limit in limits.items():
        kind = getattr(resource, f"RLIMIT_{name}")
        limit = min([limit, *(old for old in resource.getrlimit(kind) if old >= 0)])
        resource.setrlimit(kind, (limit, limit))
    if user:
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
    prctl(SET_DUMPABLE, 0)  # no way in for an answer, by ptrace or through /proc
    prctl(SET_NO_NEW_PRIVS, 1)
    if landlock:
        restrict(**landlock, own_servers=own_servers)


def entries(folders: list[str]) -> list[str]:
    with suppress(OSError):
        return sorted(os.path.join(each, name) for each in folders for name in os.listdir(each))
    return []


def state(folders: list[str]) -> list[object]:
    """All that a process of our own user could change for the answers after it."""
    found: list[object] = [entries(folders), os.getpriority(os.PRIO_PROCESS, 0)]
    found += [os.sched_getaffinity(0), os.sched_getscheduler(0), psutil.Process().ionice()]
    files = [f"/proc/self/{name}" for name in _OWN_STATE]
    if os.getppid() == 1:  # the keeper is process 1 only in a namespace of our own
        files += [f"/proc/{name}" for name in _NAMESPACE_STATE]
    for path in files:
        with suppress(OSError), open(path, "rb", buffering=0) as file:
            found.append(file.read())
    for folder in folders:
        with suppress(OSError):
            found += [os.stat(folder).st_mode, os.listxattr(folder)]
    return found
