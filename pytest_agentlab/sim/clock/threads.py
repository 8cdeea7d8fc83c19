"""Tells the scheduler when threads and their jobs start and finish.

Every private name of `concurrent.futures`, and all that we know about anyio, is in this file.
"""

import queue
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from concurrent.futures.thread import _WorkItem
from contextlib import contextmanager
from typing import Any

from pytest_agentlab.sim.clock.callers import package_of
from pytest_agentlab.sim.clock.members import Member
from pytest_agentlab.sim.clock.scheduler import Scheduler, active, running

_real_start = threading.Thread.start
_real_put_nowait = queue.Queue.put_nowait
_real_task_done = queue.Queue.task_done
_real_submit = ThreadPoolExecutor.submit
_real_work = _WorkItem.run
# Threads started beyond this many at once are outsiders, so that a leak of threads stays cheap.
_MAX_MEMBERS = 256
_starting = threading.local()
# Held while anyio's worker gets a job, so that the end of its last job cannot come in between.
_handing_over = threading.Lock()


@contextmanager
def _starting_threads() -> Iterator[None]:
    """`Thread.start` waits for the thread to come up. Time must not jump during that wait."""
    outer, _starting.now = is_starting(), True
    try:
        yield
    finally:
        _starting.now = outer


def is_starting() -> bool:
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
    if scheduler is None or is_starting() or thread.ident is not None:
        return _real_start(thread)
    if _is_anyio_worker(thread):
        with _starting_threads():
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


def _is_anyio_worker(thread: threading.Thread) -> bool:
    return thread.name == "AnyIO worker thread"


def _put_nowait(inbox: "queue.Queue[Any]", item: Any) -> None:
    """anyio hands a job to a worker through that worker's own queue. None tells it to end."""
    scheduler = active()
    if scheduler is None or item is None or package_of(sys._getframe(1)) != "anyio":
        return _real_put_nowait(inbox, item)
    with _handing_over:
        for thread in filter(_is_anyio_worker, threading.enumerate()):
            if vars(thread).get("queue") is inbox and thread.ident:
                with scheduler.lock:
                    scheduler.members.setdefault(thread.ident, Member(thread, pool=inbox))
        return _real_put_nowait(inbox, item)


def _task_done(inbox: "queue.Queue[Any]") -> None:
    """anyio's worker has reported its result. It may have been given its next job already."""
    _real_task_done(inbox)
    for scheduler in running[-1:]:
        if scheduler.me().pool is inbox:
            with _handing_over, scheduler.lock:
                if not any(list(inbox.queue)):
                    scheduler.members.pop(threading.get_ident(), None)
                    scheduler.step()


PATCHES: list[tuple[object, str, object]] = [
    (threading.Thread, "start", _start),
    (ThreadPoolExecutor, "submit", _submit),
    (_WorkItem, "run", _work),
    (queue.Queue, "put_nowait", _put_nowait),
    (queue.Queue, "task_done", _task_done),
]
