"""Tells the scheduler when threads start, block and finish. Their own time-outs stay real.

Every private name of `concurrent.futures` that we use is in this file.
"""

import math
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from concurrent.futures.thread import _WorkItem
from contextlib import contextmanager
from typing import Any

from pytest_agentlab.sim.clock.scheduler import Member, Scheduler, Wait, active, running, to_ticks

_real_start = threading.Thread.start
_real_join = threading.Thread.join
_real_wait = threading.Condition.wait
_real_notify = threading.Condition.notify
_real_submit = ThreadPoolExecutor.submit
_real_work = _WorkItem.run
# Threads started beyond this many at once are outsiders, so that a leak of threads stays cheap.
_MAX_MEMBERS = 256
_starting = threading.local()


@contextmanager
def _starting_threads() -> Iterator[None]:
    """`Thread.start` waits for the thread to come up. Time must not jump during that wait."""
    outer, _starting.now = _is_starting(), True
    try:
        yield
    finally:
        _starting.now = outer


def _is_starting() -> bool:
    return getattr(_starting, "now", False)


@contextmanager
def _as_member(scheduler: Scheduler, key: int, member: Member) -> Iterator[None]:
    """Inside this block, the calling thread is the member that was registered under `key`."""
    ident = threading.get_ident()
    with scheduler.lock:
        if scheduler.members.pop(key, None) is member:
            member.resume()
            scheduler.members[ident] = member
    try:
        yield
    finally:
        with scheduler.lock:
            if scheduler.members.get(ident) is member:
                del scheduler.members[ident]
                scheduler.step()


def _start(thread: threading.Thread) -> None:
    scheduler = active()
    # A pool's thread is a member only while it has a job.
    if scheduler is None or _is_starting() or thread.ident is not None:
        return _real_start(thread)
    member, run = Member(thread), thread.run

    def run_as_member() -> None:
        vars(thread).pop("run", None)
        with _as_member(scheduler, -id(thread), member):
            run()

    with scheduler.lock:
        if len(scheduler.members) < _MAX_MEMBERS:
            scheduler.members[-id(thread)] = member
            thread.run = run_as_member  # type: ignore[method-assign]
    with _starting_threads():
        return _real_start(thread)


def _submit(pool: ThreadPoolExecutor, /, *args: Any, **kwargs: Any) -> Future[Any]:
    scheduler = active()
    if scheduler is None:
        return _real_submit(pool, *args, **kwargs)
    # The lock keeps the job from starting before the scheduler knows of it.
    with _starting_threads(), scheduler.lock:
        future = _real_submit(pool, *args, **kwargs)
        scheduler.queued[future] = (pool, pool._max_workers)
        future.add_done_callback(lambda cancelled: scheduler.queued.pop(cancelled, None))
    return future


def _work(job: Any, *args: Any) -> None:
    """Wraps the whole job, because it is not over until its future has told its waiters."""
    for scheduler in running[-1:]:
        with scheduler.lock:
            if job.future not in scheduler.queued:
                break
            pool, _ = scheduler.queued.pop(job.future)
            member = scheduler.members[-id(job)] = Member(threading.current_thread(), pool)
        with _as_member(scheduler, -id(job), member):
            return _real_work(job, *args)
    return _real_work(job, *args)


def _block(call: Callable[[], Any], timeout: float | None, **details: Any) -> Any:
    scheduler = active()
    if scheduler is None or scheduler.is_alone() or _is_starting():
        return call()
    member = scheduler.me()
    horizon = math.inf if timeout is None else scheduler.now + to_ticks(timeout)
    member.wait = Wait(on_threads=True, horizon=horizon, **details)
    try:
        scheduler.step()
        return call()
    finally:
        member.resume()


def _join(thread: threading.Thread, timeout: float | None = None) -> None:
    def is_over() -> bool:
        """A thread that is not a member is ending, or working in real time."""
        members = [member for each in running[-1:] for member in each.members.values()]
        return all(member.thread is not thread for member in members)

    _block(lambda: _real_join(thread, timeout), timeout, is_over=is_over)


def _wait(condition: threading.Condition, timeout: float | None = None) -> bool:
    return bool(_block(lambda: _real_wait(condition, timeout), timeout, condition=condition))


def _notify(condition: threading.Condition, n: int = 1) -> None:
    """A notified thread counts as running from now, not from when the system next runs it."""
    for scheduler in running[-1:]:
        members = list(scheduler.members.values())
        waiting = [(w.since, m) for m in members if (w := m.wait) and w.condition is condition]
        for _, member in sorted(waiting, key=lambda pair: pair[0])[:n]:
            member.resume()
    _real_notify(condition, n)


PATCHES: list[tuple[object, str, object]] = [
    (threading.Thread, "start", _start),
    (threading.Thread, "join", _join),
    (threading.Condition, "wait", _wait),
    (threading.Condition, "notify", _notify),
    (ThreadPoolExecutor, "submit", _submit),
    (_WorkItem, "run", _work),
]
