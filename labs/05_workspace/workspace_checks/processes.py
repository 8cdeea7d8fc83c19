"""Watching real child processes, in ways that a slow or busy machine cannot turn into a failure."""

import asyncio
import os
import signal
import sys
import threading
import time
from contextlib import contextmanager, suppress
from functools import cache

import psutil

from pytest_agentlab import Stop

_BUSY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
_ENDED = (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD)
_shields = []
# Shell code that waits for the file $1/go, but gives up on an answer that blocks the event loop.
AWAIT_GO = """
n=0; until [ -e "$1/go" ] || [ $((n += 1)) -gt 100 ]; do sleep 0.01; done
[ -e "$1/go" ] || { : > "$1/gave up"; exit; }
"""


def _status(pid):
    try:
        return psutil.Process(pid).status()
    except psutil.Error:
        return psutil.STATUS_DEAD


def _threads_busy():
    """Whether another thread of ours wants to run. Only Linux tells."""
    others = set(threading.enumerate()) - {threading.current_thread()}
    ids = [thread.native_id for thread in others if psutil.LINUX]
    return any(each is None or _status(each) in _BUSY for each in ids)


async def ends(call, after=0.0):
    """Whether the task ends within `after` seconds and 1.5 more, in which nothing wants to run."""
    if after:
        await asyncio.wait([call], timeout=after)
    idle = 0
    while not call.done() and idle < 15:
        await asyncio.wait([call], timeout=0.1)
        if not call.done() and not _threads_busy():
            children = psutil.Process().children(recursive=True)
            idle += not any(_status(child.pid) in _BUSY for child in children)
    return call.done()


async def appears(path, call):
    """Wait until the command has made a file. False if the call ends first."""
    while not path.exists() and not call.done():
        await asyncio.wait([call], timeout=0.005)
    return not call.done()


async def settled():
    """Let the answer finish starting a command: five turns of the loop with its threads at rest."""
    quiet = 0
    for _ in range(500):  # a thread may poll without a pause
        await asyncio.sleep(0.002)
        quiet = 0 if _threads_busy() else quiet + 1
        if quiet == 5:
            return


def survivor(pids):
    """One of these processes that sleeps on. One that was killed may need a turn to die in.

    This blocks the event loop, so that a kill which was put off cannot win a race with it.
    """
    for pid in pids:
        asleep = 0
        while (status := _status(pid)) not in _ENDED:
            asleep += status not in _BUSY
            if asleep > 20:
                return pid
            time.sleep(0.005)
    return None


def kill(pids):
    for pid in pids:
        if _status(pid) not in _ENDED:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)


@contextmanager
def shielded():
    """Refuse a signal to our own process group, which under --cov or --pdb is the user's."""
    _install_hook()
    _shields.append(os.getpgrp())
    try:
        yield
    finally:
        _shields.pop()


@cache
def _install_hook():
    sys.addaudithook(_refuse_own_group)


def _refuse_own_group(event, arguments):
    if _shields and event in ("os.kill", "os.killpg"):
        target, number = arguments
        group = target if event == "os.killpg" else -target
        if number and group in (0, 1, _shields[-1]):
            raise Stop(
                "Your code tried to kill its own process group, which would have ended your "
                "agent too. A command shares that group, unless you start it in one of its own."
            )
