"""Tells the scheduler when a thread waits for another, and runs the time-outs of such waits.

Events, queues, futures, semaphores and barriers all wait in `Condition.wait`.
"""

import queue
import sys
import threading
from collections.abc import Callable
from concurrent import futures
from dataclasses import dataclass
from typing import Any

from pytest_agentlab.sim.clock import threads
from pytest_agentlab.sim.clock.callers import is_a_tool_waiting
from pytest_agentlab.sim.clock.freezer import real_monotonic
from pytest_agentlab.sim.clock.members import Wait
from pytest_agentlab.sim.clock.scheduler import MICRO, Scheduler, active, running, to_ticks

__tracebackhide__ = True

_real_join = threading.Thread.join
_real_wait = threading.Condition.wait
_real_notify = threading.Condition.notify
# Nothing can interrupt a real wait, so one with a time-out is made of short ones, in real seconds.
_FIRST_PAUSE, _LONGEST_PAUSE = 0.0002, 0.005


@dataclass
class _TimeOut:
    """When a wait gives up: at this tick or at this real time, whichever comes first."""

    scheduler: Scheduler
    deadline: int
    real_deadline: float


class _Expired(BaseException):
    """Leaves a loop of the standard library that would wait again until real time is up."""


class _ThisThread(threading.local):
    shared_time_out: _TimeOut | None = None


_this_thread = _ThisThread()


def _time_out(seconds: float | None) -> _TimeOut | None:
    """None if the clock has no part in this time-out."""
    scheduler = active()
    if not (scheduler and seconds and 0 < seconds <= threading.TIMEOUT_MAX) or is_a_tool_waiting():
        return None
    deadline = scheduler.now + max(1, to_ticks(seconds))
    return _TimeOut(scheduler, deadline, real_monotonic() + seconds)


def _wait_until(time_out: _TimeOut, attempt: Callable[[float], bool], wait: Wait) -> bool:
    """Repeat a short real wait until it succeeds (True) or the time is up (False)."""
    scheduler, pause = time_out.scheduler, _FIRST_PAUSE
    wait.deadline, wait.is_time_out = time_out.deadline, True
    member = scheduler.me()
    member.wait = wait
    try:
        while member.wait is wait and (left := time_out.real_deadline - real_monotonic()) > 0:
            if scheduler.step():
                continue
            is_member = scheduler in running and scheduler.me() is member
            if attempt(min(pause, left) if is_member else left):
                return True
            pause = min(pause * 2, _LONGEST_PAUSE)
        if wait.notified:  # The call came just as a short wait ran out.
            return True
        scheduler.note_time_out(member, time_out.deadline)
    finally:
        member.resume()
    scheduler.raise_failure(member)
    return False


def _block(call: Callable[[], Any], seconds: float | None, wait: Wait) -> Any:
    """Make a wait whose end the clock does not decide. Time may jump if it has no time-out."""
    scheduler = active()
    if scheduler is None or seconds is not None or scheduler.is_alone() or threads.is_starting():
        return call()
    member = scheduler.me()
    member.wait = wait
    try:
        scheduler.step()
        return call()
    finally:
        member.resume()


def _join(thread: threading.Thread, timeout: float | None = None) -> None:
    def is_over() -> bool:
        """A thread that is not a member is ending, or working in real time."""
        members = [member for each in running[-1:] for member in list(each.members.values())]
        return all(member.thread is not thread for member in members)

    def attempt(seconds: float) -> bool:
        _real_join(thread, seconds)
        return not thread.is_alive()

    wait = Wait(on_threads=True, is_over=is_over)
    if (time_out := _time_out(timeout)) and not attempt(0):
        _wait_until(time_out, attempt, wait)
    else:
        _block(lambda: _real_join(thread, timeout), timeout, wait)


def _is_in_as_completed() -> bool:
    caller = sys._getframe(2).f_back  # Past `_wait` and `Event.wait`.
    return caller is not None and caller.f_code is futures.as_completed.__code__


def _wait(condition: threading.Condition, timeout: float | None = None) -> bool:
    if timeout == 0 and _is_in_as_completed():
        timeout = 1 / MICRO  # It gives up only once the time is past its deadline.
    wait = Wait(on_threads=True, condition=condition)
    shared = _this_thread.shared_time_out if timeout is not None else None
    time_out = shared or _time_out(timeout)
    if time_out is None:
        return bool(_block(lambda: _real_wait(condition, timeout), timeout, wait))
    if _wait_until(time_out, lambda seconds: _real_wait(condition, seconds), wait):
        return True
    if shared:
        raise _Expired
    return False


def _notify(condition: threading.Condition, n: int = 1) -> None:
    """A notified thread counts as running from now, not from when the system next runs it."""
    for scheduler in running[-1:]:
        members = list(scheduler.members.values())
        waiting = [(w, m) for m in members if (w := m.wait) and w.condition is condition]
        for wait, member in sorted(waiting, key=lambda pair: pair[0].since)[:n]:
            wait.notified = True
            member.resume()
    _real_notify(condition, n)


def _sharing_one_time_out(real: Callable[..., Any], position: int) -> Callable[..., Any]:
    """Wrap a method that waits in a loop. Its last argument, at `position`, is `timeout`."""

    def method(*args: Any, **kwargs: Any) -> Any:
        seconds = args[position] if len(args) > position else kwargs.get("timeout")
        outer, _this_thread.shared_time_out = _this_thread.shared_time_out, _time_out(seconds)
        try:
            return real(*args, **kwargs)
        except _Expired:
            pass
        finally:
            _this_thread.shared_time_out = outer
        # With no time left, the method gives up in its own way.
        return real(*args[:position], **{**kwargs, "timeout": 0})

    return method


PATCHES: list[tuple[object, str, object]] = [
    (threading.Thread, "join", _join),
    (threading.Condition, "wait", _wait),
    (threading.Condition, "notify", _notify),
    (threading.Condition, "wait_for", _sharing_one_time_out(threading.Condition.wait_for, 2)),
    (threading.Semaphore, "acquire", _sharing_one_time_out(threading.Semaphore.acquire, 2)),
    (queue.Queue, "get", _sharing_one_time_out(queue.Queue.get, 2)),
    (queue.Queue, "put", _sharing_one_time_out(queue.Queue.put, 3)),
]
