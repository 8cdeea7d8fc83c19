"""Watching real child processes, in ways that a slow or busy machine cannot turn into a failure."""

import asyncio
import os
import signal
import sys
import threading
import time
from contextlib import contextmanager, suppress
from functools import cache

from pytest_agentlab import Stop

POSSIBLE = os.name == "posix" and sys.platform != "emscripten"  # a browser has no processes
if POSSIBLE:
    import psutil

_BUSY, _ENDED = ("running", "disk-sleep"), ("zombie", "dead")  # as psutil names them
TICK = 0.01  # seconds between two looks of a Watcher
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


def _wants_to_run(ids):
    """Only Linux tells. Elsewhere psutil calls a sleeping process "running" too."""
    return psutil.LINUX and any(each is None or _status(each) in _BUSY for each in ids)


def _threads_busy():
    others = set(threading.enumerate()) - {threading.current_thread()}
    return _wants_to_run(thread.native_id for thread in others)


async def ends(call, after=0.0):
    """Whether the task ends within `after` seconds and 2 more; up to 10 on a busy machine."""
    if after:
        await asyncio.wait([call], timeout=after)
    idle = 0
    for _ in range(100):
        await asyncio.wait([call], timeout=0.1)
        if call.done() or idle == 20:
            break
        children = [child.pid for child in psutil.Process().children(recursive=True)]
        idle += not (_threads_busy() or _wants_to_run(children))
    return call.done()


class Watcher:
    """Watches the event loop from another thread. A busy machine slows its ticks down too."""

    def __init__(self):
        self.ticks = 0
        self.longest_block = 0  # the most ticks in a row in which the event loop did not turn
        self._last_turn = 0
        self._over = threading.Event()

    def __enter__(self):
        self._loop = asyncio.get_running_loop()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._over.set()
        self._thread.join()

    def _watch(self):
        while not self._over.wait(TICK):
            self.longest_block = max(self.longest_block, self.ticks - self._last_turn)
            self.ticks += 1
            self._loop.call_soon_threadsafe(self._turn)

    def _turn(self):
        self._last_turn = self.ticks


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
    """One of these processes that was not killed. It is left suspended, for `kill` to end.

    A killed process may need a turn to die in, and until then looks alive. But it never obeys
    SIGSTOP, and a survivor always does. This blocks the event loop, so that a kill which was put
    off cannot win a race with it.
    """
    for pid in pids:
        while (status := _status(pid)) not in _ENDED:
            if status == psutil.STATUS_STOPPED:
                return pid
            with suppress(OSError):
                os.kill(pid, signal.SIGSTOP)
            time.sleep(0.002)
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
