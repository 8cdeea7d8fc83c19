"""Decides when virtual time moves.

The main thread is the one that started the clock. It and the threads that it starts are the
clock's members, and time jumps to the earliest deadline once all members are waiting. Any other
thread is an outsider, and lives in real time. A tick is one microsecond of virtual time.
"""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import sleep as real_sleep
from types import FrameType
from typing import Any
from weakref import WeakSet

from pytest_agentlab.sim.clock.callers import has_unknown_threads
from pytest_agentlab.sim.clock.freezer import real_monotonic as real_monotonic
from pytest_agentlab.sim.clock.members import Member, Wait
from pytest_agentlab.sim.clock.readings import Readings
from pytest_agentlab.sim.stop import EndlessWaiting
from pytest_agentlab.sim.timeline import Event, Timeline, format_seconds

__tracebackhide__ = True

MICRO = 1_000_000
MONOTONIC_START = 1000
# A thread that is blocked where we cannot see it (on a lock, on a socket) looks like one that
# runs. So a running thread holds time still only for this many real seconds: the first figure
# if the main thread is waiting for threads, and the second if it is not.
_GRACE_AWAITED, _GRACE_BACKGROUND = 0.5, 0.02
# If time cannot jump, a wait ends after its real length, but not before this many real seconds.
SHORTEST_REAL_WAIT = 1.0
# A thread that wakes this often while nobody waits for it becomes an outsider. One that times out
# this often is taken to be polling, and time no longer stops at each of its time-outs.
_MAX_BACKGROUND_WAKES = 100
# Real seconds between a sleeping thread's checks of whether time can move.
_FIRST_PAUSE, _LONGEST_PAUSE, _IDLE_PAUSE = 0.0002, 0.05, 5.0

running: list["Scheduler"] = []
"""One per started clock. The last is in charge."""

holds: list[Callable[[], bool]] = []
"""Time stands still while one of these is true."""

held_sockets: WeakSet[Any] = WeakSet()
"""Sockets whose other end is in `holds`, so that there is no need to guess when it is done."""


def active() -> "Scheduler | None":
    """The scheduler whose time the calling thread sees, or None if it sees real time."""
    for scheduler in running[-1:]:
        if not scheduler._real_blocks and threading.get_ident() in scheduler.members:
            return scheduler
    return None


def to_ticks(seconds: float) -> int:
    """Whole microseconds, rounded up, so that no wait is short; float noise is not rounded up."""
    return math.ceil(min(seconds, 1e18) * MICRO - 1e-4)


class Ledger:
    """The part of a clock that its scheduler needs: the records and the limits."""

    sleeps: list[float]
    timeline: Timeline
    max_elapsed: float
    """Seconds of virtual time after which the code is stopped."""
    max_sleeps: int
    """Sleeps after which the code is stopped."""
    max_spins: int
    """Turns of the event loop, or calls of `sleep(0)`, in a row with no time passing."""
    io_grace: float
    """Real seconds that an event loop waits for its open sockets before time jumps."""


class Scheduler:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.lock = threading.RLock()
        """Taken inside `Condition.wait`, so its holder must not wait for a condition."""
        self._real_blocks = 0
        self.members: dict[int, Member] = {}
        """By thread id. A member whose thread has not started yet has a negative key."""
        self.loops: dict[Any, Any] = {}
        self.reset()

    def reset(self) -> None:
        self.release_loops()
        self.take_over()
        self.now = self.spins = 0
        self._readings: Readings | None = None

    def take_over(self) -> None:
        """Make the calling thread the main one, and every other an outsider."""
        with self.lock:
            self.main = Member(threading.current_thread())
            self.members = {threading.get_ident(): self.main}
            self.queued: dict[object, tuple[object, int]] = {}
            """For each job that no thread has taken yet: its pool, and the size of the pool."""

    def release_loops(self) -> None:
        """Put every event loop back on real time. Each is adopted again when it next runs."""
        while self.loops:
            self.loops.popitem()[1].release()

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Code in this block sees real time, but the loops' timers stay on virtual time."""
        self._real_blocks += 1
        try:
            yield
        finally:
            self._real_blocks -= 1

    def monotonic(self) -> float:
        return MONOTONIC_START + self.now / MICRO

    def me(self) -> Member:
        return self.members.get(threading.get_ident()) or Member(threading.current_thread())

    def is_under_test(self, member: Member) -> bool:
        """True for the main thread and for jobs. Any other thread may be a background helper."""
        return member is self.main or member.pool is not None

    def has_jobs(self) -> bool:
        with self.lock:
            return bool(self.queued) or any(member.pool for member in self.members.values())

    def is_alone(self) -> bool:
        with self.lock:
            return len(self.members) == 1 and not self.queued

    def note_sleep(self, seconds: float) -> None:
        """Record a sleep. Another thread's counts only if the main thread comes to wait for it."""
        event = Event(self.now / MICRO, "wait", format_seconds(seconds), seconds)
        member = self.me()
        if member is not self.main:
            member.unrecorded.append(event)
        elif reason := self._record(event):
            raise EndlessWaiting(reason)

    def _record(self, wait: Event) -> str:
        ledger = self.ledger
        if len(ledger.sleeps) >= ledger.max_sleeps:
            return f"The code slept {ledger.max_sleeps:,} times and still had not finished."
        ledger.sleeps.append(wait.value)  # type: ignore[arg-type]
        ledger.timeline.events.append(wait)
        return ""

    def too_late(self, deadline: int) -> str:
        """The reason to stop if the deadline is past the limit, or else an empty string."""
        limit = self.ledger.max_elapsed
        if deadline <= limit * MICRO:
            return ""
        span = f"{limit / 86400:g} days" if limit >= 2 * 86400 else f"{limit:g} seconds"
        return f"The code would still be waiting after {span}."

    def note_reading(self, caller: FrameType | None) -> None:
        """Code that only watches the clock would wait for ever, so readings begin to take time."""
        readings = self._readings or Readings()
        if seconds := readings.add(caller if self.is_under_test(self.me()) else None):
            self.move_to(self.now + to_ticks(seconds))
        self._readings = readings

    def count_spin(self) -> bool:
        """Count a turn that took no time. True once there have been too many in a row."""
        self.spins += 1
        return self.spins > self.ledger.max_spins

    def too_many_spins(self) -> EndlessWaiting:
        return EndlessWaiting(
            f"The code went round {self.ledger.max_spins:,} times without finishing or letting"
            " any time pass. Is it a loop on sleep(0)?"
        )

    def sleep(self, seconds: float) -> None:
        member = self.me()
        if seconds == 0:
            if member is not self.main or self.is_busy(_GRACE_AWAITED):
                real_sleep(0.001)
            if (member is self.main or self._main_waits_on_threads()) and self.count_spin():
                raise self.too_many_spins()
            return
        self.note_sleep(seconds)
        deadline = self.now + max(1, to_ticks(seconds))
        if member is self.main and (reason := self.too_late(deadline)):
            raise EndlessWaiting(reason)
        self.sleep_until(deadline)

    def sleep_until(self, deadline: int) -> None:
        member = self.me()
        if member is self.main and self.is_alone():
            self.move_to(deadline)
            return
        wake_up = threading.Lock()
        wake_up.acquire()
        give_up = real_monotonic() + max((deadline - self.now) / MICRO, SHORTEST_REAL_WAIT)
        wait = member.wait = Wait(deadline, wake_up.release)
        pause = _FIRST_PAUSE
        try:
            while member.wait is wait and (left := give_up - real_monotonic()) > 0:
                if self.step():
                    pause = _FIRST_PAUSE
                    continue
                # Some changes wake nobody, so a few of the sleepers keep checking for them.
                checks = member is self.main or member in self._first_sleepers()
                wake_up.acquire(timeout=min(left, pause if checks else _IDLE_PAUSE))
                pause = min(pause * 2, _LONGEST_PAUSE)
        finally:
            member.resume()
            member.unrecorded.clear()
        if member is self.main:
            self.move_to(deadline)
        self.raise_failure(member)

    def _first_sleepers(self) -> list[Member]:
        with self.lock:
            return [member for _, _, member in self._deadlines()[:4]]

    @contextmanager
    def alarm(self, deadline: int, ring: Callable[[], object]) -> Iterator[None]:
        """Give an outsider a deadline that time can jump to."""
        member = Member(threading.current_thread(), wait=Wait(deadline, ring))
        with self.lock:
            self.members[-id(member)] = member
        try:
            yield
        finally:
            with self.lock:
                self.members.pop(-id(member), None)

    def raise_failure(self, member: Member) -> None:
        reason, member.failure = member.failure, ""
        if reason:
            raise EndlessWaiting(reason)

    def move_to(self, deadline: int) -> None:
        """Wake the sleepers that are due. Only `step` can tell whether a time-out may expire."""
        with self.lock:
            self.now, self.spins, self._readings = max(self.now, deadline), 0, None
            for due, wait, member in self._deadlines():
                if due <= self.now and not wait.is_time_out:
                    member.resume()
                    wait.wake()

    def note_time_out(self, member: Member, deadline: int) -> None:
        """Count a wait that has timed out. If it did so in real time, the clock catches up."""
        with self.lock:
            if self.me() is not member or member.failure:
                return
            member.time_outs += 1
            limit = self.ledger.max_sleeps
            if member.time_outs > limit and self._is_in_foreground(member):
                member.failure = f"The code timed out {limit:,} times and still had not finished."
            elif member is self.main or self._holds_up_main(member):
                self.move_to(deadline)

    def _holds_up_main(self, member: Member) -> bool:
        """Whether the main thread is waiting for this member, with no time-out of its own."""
        main = self.main.wait
        if main is None or not main.on_threads or main.is_time_out:
            return False
        return member.pool is not None or self._is_all_quiet(main, _GRACE_AWAITED, math.inf)

    def _is_all_quiet(self, main: Wait, grace: float, job_grace: float) -> bool:
        # The other threads are checked first. One that finishes in between has ended the main
        # thread's wait by then, and the last checks see that.
        if self.is_busy(grace, job_grace) or any(hold() for hold in holds):
            return False
        return not main.is_over() and self.main.wait is main

    def _deadlines(self) -> list[tuple[int, Wait, Member]]:
        return [
            (wait.deadline, wait, member)
            for member in self.members.values()
            if (wait := member.wait) and wait.deadline is not None
        ]

    def _sees_everything(self) -> bool:
        """Whether it is certain that only the passing of time can end a wait."""
        waits = [member.wait for member in self.members.values()]
        if any(wait is None or wait.on_sockets for wait in waits):
            return False
        return not has_unknown_threads(self.members)

    def _next_stop(self) -> tuple[int, Wait, Member] | None:
        """The deadline that time should jump to, once every thread is waiting."""
        due = self._deadlines()
        if time_outs := [(tick, member) for tick, wait, member in due if wait.is_time_out]:
            if self._sees_everything():
                pollers = [member for _, member in time_outs if self._polls_in_background(member)]
                due = [each for each in due if each[2] not in pollers] or due
            else:
                # The time-outs take real time, and virtual time does not pass one that matters.
                ends = [tick for tick, member in time_outs if self._is_in_foreground(member)]
                limit = min(ends, default=math.inf)
                due = [each for each in due if not each[1].is_time_out and each[0] <= limit]
        # A sleep that ends at the same tick as a time-out comes first.
        return min(due, key=lambda each: (each[0], each[1].is_time_out), default=None)

    def _is_in_foreground(self, member: Member) -> bool:
        return member is self.main or (member.pool is not None and self._main_waits_on_threads())

    def _polls_in_background(self, member: Member) -> bool:
        return member.time_outs > _MAX_BACKGROUND_WAKES and not self._is_in_foreground(member)

    def _main_waits_on_threads(self) -> bool:
        wait = self.main.wait
        return wait is not None and wait.on_threads

    def is_busy(self, grace: float, job_grace: float = math.inf) -> bool:
        """Whether a thread other than the main one has something to do at this instant."""
        with self.lock:
            others = [member for member in self.members.values() if member is not self.main]
            for pool, size in set(self.queued.copy().values()):
                if sum(member.pool is pool for member in others) < size:
                    return True
            now = real_monotonic()
            for member in others:
                allowed = job_grace if member.pool else grace
                if member.wait is None and now - member.running_since < allowed:
                    return True
            return any(wait.is_over() for member in others if (wait := member.wait))

    def step(self) -> bool:
        """Jump to the earliest deadline if every thread is waiting. True if one was woken."""
        with self.lock:
            main = self.main.wait
            if main is None or self._real_blocks or self not in running[-1:]:
                return False
            if (stop := self._next_stop()) is None:
                return False
            deadline, wait, first = stop
            grace = _GRACE_AWAITED if main.on_threads else _GRACE_BACKGROUND
            # A job that seems to run may be blocked on a lock that a sleeping thread holds, so
            # that thread must wake in the end. The main thread's timers wait for the job.
            job_grace = math.inf if first is self.main else _GRACE_AWAITED
            if not self._is_all_quiet(main, grace, job_grace):
                return False
            if self._next_stop() != stop:  # A thread has begun or ended a wait meanwhile.
                return False
            reason = self.too_late(deadline)
            if main.on_threads:
                reason = self._record_threads() or reason
            elif first is not self.main and not wait.is_time_out:
                first.background_wakes += 1
                if first.background_wakes > _MAX_BACKGROUND_WAKES:
                    self.members = {k: m for k, m in self.members.items() if m is not first}
            first.failure = reason
            if not reason:
                self.move_to(deadline)
            if first.wait is wait and (reason or wait.is_time_out):
                first.resume()
                wait.wake()
            return True

    def _record_threads(self) -> str:
        reason = ""
        for member in self.members.values():
            while member.unrecorded:
                reason = self._record(member.unrecorded.pop(0))
        return reason
