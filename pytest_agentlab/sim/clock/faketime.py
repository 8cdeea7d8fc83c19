"""Stand-ins for the functions of `time`, and for `now` and `today` of `datetime`.

Each stand-in looks for the running clock when it is called, so a name imported under one clock
works under the next, and gives real time under none.
"""

import datetime as dt
import math
import operator
import sys
import time
from collections.abc import Callable
from types import FrameType
from typing import Any

from pytest_agentlab.sim.clock.callers import TOOLS, package_of
from pytest_agentlab.sim.clock.freezer import calendars, unfrozen
from pytest_agentlab.sim.clock.rivals import trio_needs_real_time
from pytest_agentlab.sim.clock.scheduler import MICRO, MONOTONIC_START, Scheduler, active

__tracebackhide__ = True

# These read the time only to measure their own time-outs. Their sleeps are virtual all the same,
# because `Thread(target=time.sleep)` calls `sleep` from `threading`.
_READS_REAL_TIME = TOOLS | {"threading", "queue", "selectors", "socket", "ssl"}

_calendars = calendars()
_EPOCH = dt.datetime(1970, 1, 1)


class _StandIn:
    """An object, not a function, so that like a built-in it never turns into a bound method."""

    def __init__(self, name: str, virtual: Callable[..., Any], exempt: frozenset[str]) -> None:
        self.__name__ = self.__qualname__ = name
        self.real = unfrozen(name)
        self._virtual, self._exempt = virtual, exempt

    def __call__(self, *args: Any) -> Any:
        return self.call_from(sys._getframe().f_back, *args)

    def call_from(self, caller: FrameType | None, *args: Any) -> Any:
        if scheduler := active():
            package = package_of(caller)
            if package not in self._exempt and not (package == "trio" and trio_needs_real_time()):
                scheduler.note_reading(caller)
                return self._virtual(scheduler, *args)
        return self.real(*args)

    def __reduce__(self) -> tuple[Any, ...]:
        return _stand_in, (self.__name__,)

    def __repr__(self) -> str:
        return f"<function time.{self.__name__}>"


def _stand_in(name: str) -> _StandIn:
    return _FUNCTIONS[name]


def _sleep(scheduler: Scheduler, seconds: float) -> None:
    if not isinstance(seconds, float):
        seconds = operator.index(seconds)
    elif math.isnan(seconds):
        raise ValueError("Invalid value NaN (not a number)")
    if seconds < 0:
        raise ValueError("sleep length must be non-negative")
    scheduler.sleep(seconds)


def _monotonic_ns(scheduler: Scheduler) -> int:
    return (MONOTONIC_START * MICRO + scheduler.now) * 1000


def _time(_: Scheduler) -> float:
    return (_calendars[-1]() - _EPOCH).total_seconds()


def _gmtime(scheduler: Scheduler, seconds: float | None = None) -> Any:
    return _FUNCTIONS["gmtime"].real(_time(scheduler) if seconds is None else seconds)


def _localtime(scheduler: Scheduler, seconds: float | None = None) -> Any:
    return _FUNCTIONS["localtime"].real(_time(scheduler) if seconds is None else seconds)


def _strftime(scheduler: Scheduler, format: str, moment: Any = None) -> Any:
    return _FUNCTIONS["strftime"].real(format, moment or _localtime(scheduler))


_READINGS: dict[str, Callable[..., Any]] = {
    "time": _time,
    "time_ns": lambda scheduler: round(_time(scheduler) * MICRO) * 1000,
    "gmtime": _gmtime,
    "localtime": _localtime,
    "strftime": _strftime,
    "monotonic": Scheduler.monotonic,
    "monotonic_ns": _monotonic_ns,
    "perf_counter": Scheduler.monotonic,
    "perf_counter_ns": _monotonic_ns,
}
_FUNCTIONS = {name: _StandIn(name, read, _READS_REAL_TIME) for name, read in _READINGS.items()}
_FUNCTIONS["sleep"] = _StandIn("sleep", _sleep, TOOLS)


def _timestamp() -> Any:
    """The time as the caller of `now`, `utcnow` or `today` should see it."""
    return _FUNCTIONS["time"].call_from(sys._getframe(1).f_back)


def now(cls: type[dt.datetime], tz: dt.tzinfo | None = None) -> dt.datetime:
    return cls.fromtimestamp(_timestamp(), tz)


def utcnow(cls: type[dt.datetime]) -> dt.datetime:
    return cls.fromtimestamp(_timestamp(), dt.UTC).replace(tzinfo=None)


def today(cls: type[dt.date]) -> dt.date:
    return cls.fromtimestamp(_timestamp())


STAND_INS: dict[int, object] = {id(fake.real): fake for fake in _FUNCTIONS.values()}
"""Each stand-in, by the id of the real function."""

PATCHES = [(time, name, fake) for name, fake in _FUNCTIONS.items()]

# Only the methods are replaced. The classes stay, because C extensions such as pandas build on
# them, and pickle and pydantic compare them by identity.
METHODS: list[tuple[type, str, object]] = [
    (unfrozen("datetime", dt), "now", classmethod(now)),
    (unfrozen("datetime", dt), "utcnow", classmethod(utcnow)),
    (unfrozen("date", dt), "today", classmethod(today)),
]
