"""Runs asyncio's event loops in virtual time. Every private asyncio name we use is in this file."""

import asyncio
import ctypes
import heapq
import math
import sys
import threading
from asyncio.base_subprocess import BaseSubprocessTransport
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from types import MethodType
from typing import Any

from pytest_agentlab.sim.clock.freezer import real_monotonic
from pytest_agentlab.sim.clock.members import Wait
from pytest_agentlab.sim.clock.scheduler import (
    MICRO,
    MONOTONIC_START,
    SHORTEST_REAL_WAIT,
    Scheduler,
    active,
    held_sockets,
    holds,
    running,
    to_ticks,
)
from pytest_agentlab.sim.stop import Deadlock, EndlessWaiting, Stop

__tracebackhide__ = True

_Loop: Any = asyncio.BaseEventLoop
_real_run_once = _Loop._run_once
_real_call_later = _Loop.call_later
_real_handle_exception = _Loop.call_exception_handler
_real_shutdown_executor = _Loop.shutdown_default_executor
_real_run_in_executor = _Loop.run_in_executor
_real_start_child = BaseSubprocessTransport.__init__
_END_OF_SLEEP = asyncio.futures._set_result_unless_cancelled  # type: ignore[attr-defined]

# Real seconds that an outsider thread gets to wake a loop, before that loop is called deadlocked.
_OUTSIDER_GRACE = 0.5
# If a loop is never idle, time jumps to its next timer this many times. Then it is stopped.
_FORCED_JUMPS = 2
# A loop runs a timer early if it is due within the resolution of the system's clock. On Windows
# that can be 15.6 ms, so a shorter sleep would pass no time.
_RESOLUTION = 1e-9
_LOOPBACK_GRACE = 0.001
_DEADLOCK = "Deadlock: every task is waiting, and nothing is left that could wake one."


@dataclass
class _State:
    scheduler: Scheduler
    loop: Any
    real_resolution: float
    children: list[Callable[[], bool]] = field(default_factory=list)
    """For each piece of work in another process, whether it is still going."""
    stops: list[tuple[Stop, Any]] = field(default_factory=list)
    """Each Stop raised on this loop, with its task."""
    pending_stop: Stop | None = None
    """A Stop to raise from the loop itself after this turn, where no task can catch it."""
    slept_too_often: bool = False
    forced_jumps: int = 0
    real_wait: tuple[int | None, float] = (None, 0.0)
    """A deadline, and the real time at which the loop began to wait for it."""

    def release(self) -> None:
        _shift_timers(self.loop, real_monotonic() - self.scheduler.monotonic())
        self.loop._clock_resolution = self.real_resolution


def _shift_timers(loop: Any, seconds: float) -> None:
    for timer in list(loop._scheduled):
        timer._when += seconds


def _adopt(scheduler: Scheduler, loop: Any) -> _State:
    """Put a loop on virtual time. Timers that it already has keep the time they had left."""
    state: _State | None = scheduler.loops.get(loop)
    if state is None:
        for closed in [other for other in list(scheduler.loops) if other.is_closed()]:
            scheduler.loops.pop(closed, None)
        state = scheduler.loops[loop] = _State(scheduler, loop, loop._clock_resolution)
        loop._clock_resolution = _RESOLUTION
        _shift_timers(loop, scheduler.monotonic() - real_monotonic())
    return state


def _time(loop: Any) -> float:
    if _is_nested(loop):
        # nest_asyncio gives the loop's class a `_run_once` that hides ours. Every turn asks for
        # the time, so this is the place to put ours in front again.
        loop._run_once = MethodType(_run_once, loop)
    for scheduler in running[-1:]:
        if active() and loop._thread_id in (None, threading.get_ident()):
            _adopt(scheduler, loop)
        if loop in scheduler.loops:
            return scheduler.monotonic()
    return real_monotonic()


def _is_nested(loop: Any) -> bool:
    return hasattr(loop, "_nest_patched")


def _real_turn(loop: Any) -> None:
    (type(loop)._run_once if _is_nested(loop) else _real_run_once)(loop)


def _call_later(loop: Any, delay: float, callback: Any, *args: Any, **kwargs: Any) -> Any:
    """Notices asyncio.sleep here, so that it is recorded under whatever name it was imported."""
    if callback is _END_OF_SLEEP and (scheduler := active()):
        state = _adopt(scheduler, loop)
        try:
            scheduler.note_sleep(delay)
        except EndlessWaiting as stop:
            if not state.slept_too_often:
                state.slept_too_often = True
                raise
            # The task swallowed the first one, so this one comes out of the loop instead.
            state.pending_stop = stop
    return _real_call_later(loop, delay, callback, *args, **kwargs)


def _remember_task(stop: Stop) -> None:
    loop, scheduler = asyncio._get_running_loop(), active()
    if scheduler and isinstance(loop, _Loop) and (task := asyncio.current_task()):
        _adopt(scheduler, loop).stops.append((stop, task))


def _handle_exception(loop: Any, context: dict[str, Any]) -> None:
    error, scheduler = context.get("exception"), active()
    if isinstance(error, Stop) and scheduler and loop.is_running() and "handle" in context:
        _adopt(scheduler, loop).pending_stop = error
    else:
        _real_handle_exception(loop, context)


def _raise_unawaited_stop(state: _State) -> None:
    """Raise a Stop that ended a task which nobody awaits."""
    stops, state.stops = state.stops, []
    for stop, task in stops:
        if not task.done():
            state.stops.append((stop, task))
        elif task._log_traceback and task._exception is stop:  # Nobody has seen its result.
            raise task.exception()


def _run_once(loop: Any) -> None:
    scheduler = active()
    if scheduler is None:
        for scheduler in running[-1:]:
            if adopted := scheduler.loops.pop(loop, None):  # Its thread has become an outsider.
                adopted.release()
        return _real_turn(loop)
    try:
        return _turn(scheduler, loop, _adopt(scheduler, loop))
    except Stop:
        for task in asyncio.all_tasks(loop):
            if task.cancelling():
                _never_collect(task)
        raise


def _never_collect(task: object) -> None:
    """Keep a task alive until the process ends.

    Freeing a task throws GeneratorExit into it. One that has swallowed a cancel would swallow
    that too, and loop for ever inside the garbage collector.
    """
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(task))


def _turn(scheduler: Scheduler, loop: Any, state: _State) -> None:
    if loop._ready or loop._stopping:
        _count_turn(scheduler, loop, state)
    else:
        _raise_unawaited_stop(state)
        _idle(scheduler, loop, state)
        loop.call_soon(int)  # With something ready, the loop itself never blocks.
    _real_turn(loop)
    stop, state.pending_stop = state.pending_stop, None
    if stop:
        raise stop
    if loop._stopping:
        scheduler.spins = 0
        _raise_unawaited_stop(state)


def _count_turn(scheduler: Scheduler, loop: Any, state: _State) -> None:
    if scheduler.me() is not scheduler.main or not scheduler.count_spin():
        return
    scheduler.spins = 0
    _raise_unawaited_stop(state)
    if _has_children(state) or scheduler.is_busy(SHORTEST_REAL_WAIT):
        return
    deadline = _next_deadline(scheduler, loop)
    state.forced_jumps += 1
    if deadline is None or state.forced_jumps > _FORCED_JUMPS or scheduler.too_late(deadline):
        raise scheduler.too_many_spins()
    scheduler.move_to(deadline)


def _next_deadline(scheduler: Scheduler, loop: Any) -> int | None:
    timers = loop._scheduled
    while timers and timers[0].cancelled():
        loop._timer_cancelled_count -= 1
        heapq.heappop(timers)._scheduled = False
    if not timers or not math.isfinite(when := timers[0].when()):
        return None
    if when < scheduler.monotonic() + loop._clock_resolution:
        return scheduler.now
    return max(scheduler.now + 1, to_ticks(when - MONOTONIC_START))


def _poll(loop: Any, seconds: float) -> bool:
    """Wait in real time for I/O, or for a call from another thread. True if any came."""
    loop._process_events(loop._selector.select(seconds))
    return bool(loop._ready)


def _has_sockets(loop: Any) -> bool:
    selector = loop._selector
    watched = selector.get_map() if hasattr(selector, "get_map") else selector._cache
    return len(watched) > 1  # Every loop watches its own wake-up socket.


def _has_input(loop: Any) -> bool:
    """Whether I/O is waiting for the loop. On Windows, there is no asking without taking it."""
    return hasattr(loop._selector, "get_map") and bool(loop._selector.select(0))


def _io_grace(scheduler: Scheduler, loop: Any) -> float:
    """Real seconds that the loop's sockets get before time jumps."""
    grace = scheduler.ledger.io_grace
    if sys.platform != "linux":
        return grace
    # On Linux, what a model server has sent has also arrived, so its clients need next to none.
    others = set(loop._selector.get_map()) - {each.fileno() for each in list(held_sockets)}
    return grace if len(others) > 1 else min(grace, _LOOPBACK_GRACE)


def _has_children(state: _State) -> bool:
    state.children = [child for child in state.children if child()]
    return bool(state.children)


def _idle(scheduler: Scheduler, loop: Any, state: _State) -> None:
    """Return once the idle loop has something to do, moving time on if that is what it takes."""
    deadline = _next_deadline(scheduler, loop)
    if deadline == scheduler.now:
        return _count_turn(scheduler, loop, state)
    scheduler.spins = 0
    member, began = scheduler.me(), real_monotonic()
    is_main = member is scheduler.main
    if state.real_wait[0] != deadline:
        state.real_wait = (deadline, began)
    length = (
        math.inf
        if deadline is None
        else max((deadline - scheduler.now) / MICRO, SHORTEST_REAL_WAIT)
    )
    has_sockets = _has_sockets(loop)
    grace = _io_grace(scheduler, loop) if has_sockets else 0
    quiet_from = began + grace

    def is_over() -> bool:
        if loop._ready or has_children or real_monotonic() < quiet_from:
            return True
        # On a busy machine, the grace can pass before the loop has looked at its sockets.
        return has_sockets and (_has_input(loop) or bool(loop._ready))

    wait = Wait(
        deadline,
        wake=loop._write_to_self,
        is_over=is_over,
        on_threads=deadline is None or scheduler.has_jobs(),
        on_sockets=has_sockets,
    )
    has_children, pause = _has_children(state), 0.0
    if _poll(loop, 0):
        return None
    member.wait = wait
    try:
        while member.wait is wait and active() is scheduler:
            if any(hold() for hold in list(holds)):
                quiet_from = real_monotonic() + grace
                # However slowly a model server works, no timer runs out meanwhile.
                state.real_wait = (deadline, real_monotonic())
            if scheduler.step():
                pause = 0.0
                continue
            if _poll(loop, pause):
                break
            pause = min(pause * 2 + 0.0005, 0.02)
            if is_main and deadline is not None and real_monotonic() - state.real_wait[1] > length:
                scheduler.move_to(deadline)
            if deadline is None and not has_children and _is_deadlocked(scheduler, loop, began):
                raise Deadlock(_DEADLOCK + _waiting_places(loop))
    finally:
        member.resume()
    if member.failure:
        member.failure += _waiting_places(loop)
    return scheduler.raise_failure(member)


def _is_deadlocked(scheduler: Scheduler, loop: Any, began: float) -> bool:
    with scheduler.lock:
        waits = [member.wait for member in scheduler.members.values()]
        if threading.active_count() > len(waits) and real_monotonic() - began < _OUTSIDER_GRACE:
            return False
        if any(not wait or wait.deadline is not None for wait in waits):
            return False
        return not (_has_sockets(loop) or scheduler.is_busy(math.inf) or _poll(loop, 0))


def _waiting_places(loop: Any) -> str:
    places = set()
    for task in asyncio.all_tasks(loop):
        step: Any = task.get_coro()
        place = ""
        while frame := getattr(step, "cr_frame", None):
            if not frame.f_globals.get("__name__", "").startswith(("asyncio.", "pytest_agentlab.")):
                code = frame.f_code
                place = f"{code.co_name} ({Path(code.co_filename).name}, line {frame.f_lineno})"
            step = step.cr_await
        places.add(place)
    where = ", ".join(sorted(places - {""})[:3])
    return f" Waiting in {where}." if where else ""


async def _shutdown_executor(loop: Any, timeout: float | None = None) -> None:
    """Drops asyncio's own five-minute limit, which virtual time would reach at once."""
    await _real_shutdown_executor(loop)


def _start_child(transport: Any, loop: Any, *args: Any, **kwargs: Any) -> None:
    _real_start_child(transport, loop, *args, **kwargs)
    if scheduler := active():
        _adopt(scheduler, loop).children.append(lambda: transport.get_returncode() is None)


def _run_in_executor(loop: Any, executor: Any, *args: Any) -> Any:
    future = _real_run_in_executor(loop, executor, *args)
    if executor and not isinstance(executor, ThreadPoolExecutor) and (scheduler := active()):
        _adopt(scheduler, loop).children.append(lambda: not future.done())
    return future


PATCHES: list[tuple[object, str, object]] = [
    (_Loop, "time", _time),
    (_Loop, "_run_once", _run_once),
    (_Loop, "call_later", _call_later),
    (_Loop, "call_exception_handler", _handle_exception),
    (_Loop, "shutdown_default_executor", _shutdown_executor),
    (_Loop, "run_in_executor", _run_in_executor),
    (BaseSubprocessTransport, "__init__", _start_child),
    (Stop, "watcher", _remember_task),
]
