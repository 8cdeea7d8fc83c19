"""The `Clock` that users see: starting and stopping it, reading it, and its time zone."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Self

from pytest_agentlab.sim.clock import freezer, patches
from pytest_agentlab.sim.clock.scheduler import MICRO, Ledger, Scheduler, running, to_ticks
from pytest_agentlab.sim.timeline import Timeline

START = datetime(2026, 1, 15, 12, tzinfo=UTC)

_started: list["Clock"] = []


class Clock(Ledger):
    """One time for `time`, `datetime` and asyncio, which jumps ahead whenever the code waits.

    A clock started inside another has its own time and records; the outer one stands still.
    Time-outs of `subprocess`, locks and sockets stay real.
    """

    def __init__(self) -> None:
        self.sleeps = []
        self.timeline = Timeline(now=lambda: self.elapsed)
        self.scheduler = Scheduler(self)
        self._utc_offset = timedelta()
        self._outer_zone: str | None = None
        self.reset()

    @staticmethod
    def current() -> "Clock | None":
        return _started[-1] if _started else None

    def start(self) -> Self:
        if self in _started:
            raise RuntimeError("This clock is already running.")
        if running:
            running[-1].release_loops()
        else:
            patches.apply()
        self.scheduler.take_over()
        freezer.calendars().append(lambda: self.now.replace(tzinfo=None))
        running.append(self.scheduler)
        _started.append(self)
        self._outer_zone = os.environ.get("TZ")
        # Setting the zone is a fifth of the cost of a start, and most servers are on UTC already.
        if self._utc_offset or self._outer_zone is not None or time.tzname != ("UTC", "UTC"):
            self.utc_offset = self._utc_offset
        return self

    def stop(self) -> None:
        """Stop this clock, and any that was started inside it and left running."""
        if self not in _started:
            return
        while _started[-1] is not self:
            _started[-1].stop()
        self.scheduler.release_loops()
        running.pop()
        _started.pop()
        freezer.calendars().pop()
        _set_zone(self._outer_zone)
        if not running:
            patches.undo()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def reset(self) -> None:
        """Go back to the start time, with no records and the default settings."""
        self.scheduler.reset()
        self.sleeps.clear()
        self.timeline.clear()
        self.max_elapsed = 30 * 86400
        self.max_sleeps = 10_000
        self.max_spins = 20_000
        self.io_grace = 0.05
        if self._utc_offset:
            self.utc_offset = timedelta()

    @property
    def elapsed(self) -> float:
        """Virtual seconds since the start."""
        return self.scheduler.now / MICRO

    @property
    def now(self) -> datetime:
        """The virtual time, in UTC."""
        return START + timedelta(microseconds=self.scheduler.now)

    def advance(self, seconds: float) -> None:
        """Move time on without recording a sleep."""
        if not 0 <= seconds < 1e11:
            raise ValueError(f"A clock can advance by 0 to 1e11 seconds, not by {seconds!r}.")
        self.scheduler.move_to(self.scheduler.now + to_ticks(seconds))

    @property
    def utc_offset(self) -> timedelta:
        """How far local time is ahead of UTC. Set it to a timedelta, or to a number of hours."""
        return self._utc_offset

    @utc_offset.setter
    def utc_offset(self, offset: timedelta | float) -> None:
        if not isinstance(offset, timedelta):
            offset = timedelta(hours=offset)
        if abs(offset) >= timedelta(hours=24):
            raise ValueError(f"A UTC offset is under 24 hours, not {offset}.")
        self._utc_offset = offset
        if self is Clock.current():
            # In a POSIX zone name, a minus sign means ahead of UTC.
            sign = "-" if offset > timedelta() else "+"
            _set_zone(f"LOC{sign}{abs(offset)}" if offset else "UTC0")

    @contextmanager
    def real_time(self) -> Iterator[None]:
        """Time and sleeping are real inside this block, while virtual time stands still."""
        self.scheduler.release_loops()
        with self.scheduler.aside():
            yield

    def __repr__(self) -> str:
        return f"<Clock at {self.elapsed:g}s, after {len(self.sleeps)} sleeps>"


def _set_zone(zone: str | None) -> None:
    """Set the C library's zone, so that `mktime` and `astimezone` agree. Windows cannot."""
    if not hasattr(time, "tzset"):
        return
    if zone is None:
        os.environ.pop("TZ", None)
    else:
        os.environ["TZ"] = zone
    time.tzset()
