"""The virtual clock: unmodified code waits for hours in no time, and every wait is recorded."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Self

from pytest_agentlab.sim.scheduler import MICRO, Scheduler, running, to_ticks
from pytest_agentlab.sim.timeline import Timeline

START = datetime(2026, 1, 15, 12, tzinfo=UTC)


class Clock:
    """One time for `time`, `datetime` and asyncio, which jumps ahead whenever the code waits.

    A clock started inside another has its own time and records; the outer one stands still.
    Time-outs of `subprocess`, `threading`, `queue` and sockets stay real.
    """

    max_elapsed: float
    """Seconds of virtual time after which the code is stopped."""
    max_sleeps: int
    """Sleeps after which the code is stopped."""
    max_spins: int
    """Turns of the event loop, or calls of `sleep(0)`, in a row with no time passing."""
    io_grace: float
    """Real seconds that an event loop waits for its open sockets before time jumps."""

    def __init__(self) -> None:
        self.sleeps: list[float] = []
        self.timeline = Timeline(now=lambda: self.elapsed)
        self.scheduler = Scheduler(self)
        self._utc_offset = timedelta()
        self._outer_zone: str | None = None
        self.reset()

    @staticmethod
    def current() -> "Clock | None":
        return running[-1].clock if running else None

    @staticmethod
    def warm_up() -> None:
        """Do the slow part of `start` now. Call it last before forking."""
        from pytest_agentlab.sim import patches

        patches.prepare()

    def start(self) -> Self:
        from pytest_agentlab.sim import faketime, patches

        if self.scheduler in running:
            raise RuntimeError("This clock is already running.")
        if running:
            running[-1].release_loops()
        else:
            patches.apply()
        self.scheduler.take_over()
        faketime.freeze(lambda: self.now.replace(tzinfo=None))
        running.append(self.scheduler)
        self._outer_zone = os.environ.get("TZ")
        self.utc_offset = self._utc_offset
        return self

    def stop(self) -> None:
        """Stop this clock, and any that was started inside it and left running."""
        from pytest_agentlab.sim import faketime, patches

        if self.scheduler not in running:
            return
        while running[-1] is not self.scheduler:
            running[-1].clock.stop()
        self.scheduler.release_loops()
        running.pop()
        faketime.thaw()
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
            # POSIX counts westwards.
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
    """Through the C library, so that `mktime` and `astimezone` agree. Windows has no way to."""
    if not hasattr(time, "tzset"):
        return
    if zone is None:
        os.environ.pop("TZ", None)
    else:
        os.environ["TZ"] = zone
    time.tzset()
