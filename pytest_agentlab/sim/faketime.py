"""Stand-ins for `time` and `datetime`. The calendar is freezegun's; the clock tells it the time.

Each stand-in looks for the running clock when it is called, so a name imported under one clock
works under the next, and gives real time under none.
"""

import copyreg
import datetime as dt
import math
import operator
import sys
import time
from collections.abc import Callable
from typing import Any

from freezegun import api as freezegun

from pytest_agentlab.sim.scheduler import MICRO, MONOTONIC_START, Scheduler, active

__tracebackhide__ = True

TOOLS = frozenset(
    {"_pytest", "pluggy", "hypothesis", "xdist", "execnet", "coverage", "pytest_timeout"}
    | {"debugpy", "IPython", "ipykernel", "jupyter_client", "zmq", "freezegun", "watchfiles"}
    | {"psutil", "subprocess", "multiprocessing"}
)
"""Packages that always get real time. Whole names: `pluggy_agent` is not one of them."""
# These time their own waits, but a sleep called straight from them is a thread's target.
_READS_REAL_TIME = TOOLS | {"threading", "concurrent", "queue", "selectors", "socket", "ssl"}

_real_date: Any = freezegun.real_date
_real_datetime: Any = freezegun.real_datetime


class _StandIn:
    """An object, not a function, so that like a built-in it never turns into a bound method."""

    def __init__(self, name: str, virtual: Callable[..., Any], exempt: frozenset[str]) -> None:
        self.__name__ = self.__qualname__ = name
        self.real = getattr(freezegun, f"real_{name}", getattr(time, name))
        self._virtual, self._exempt = virtual, exempt

    def __call__(self, *args: Any) -> Any:
        if scheduler := active():
            caller = sys._getframe().f_back
            module = caller.f_globals.get("__name__") if caller else ""
            if str(module).partition(".")[0] not in self._exempt:
                scheduler.note_reading()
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


def _localtime(_: Scheduler, seconds: float | None = None) -> time.struct_time:
    return freezegun.real_localtime(freezegun.fake_time() if seconds is None else seconds)


def _strftime(scheduler: Scheduler, format: str, moment: Any = None) -> str:
    return freezegun.fake_strftime(format, moment or _localtime(scheduler))


_READINGS: dict[str, Callable[..., Any]] = {
    "time": lambda _: freezegun.fake_time(),
    "time_ns": lambda _: round(freezegun.fake_time() * MICRO) * 1000,
    "gmtime": lambda _, seconds=None: freezegun.fake_gmtime(seconds),
    "localtime": _localtime,
    "strftime": _strftime,
    "monotonic": Scheduler.monotonic,
    "monotonic_ns": _monotonic_ns,
    "perf_counter": Scheduler.monotonic,
    "perf_counter_ns": _monotonic_ns,
}
_FUNCTIONS = {name: _StandIn(name, read, _READS_REAL_TIME) for name, read in _READINGS.items()}
_FUNCTIONS["sleep"] = _StandIn("sleep", _sleep, TOOLS)


class _DatetimeType(type):
    """The stand-in passes for the real class, also as a key in a table of types."""

    def __eq__(cls, other: object) -> bool:
        return other is cls or (cls is datetime and other is _real_datetime)

    def __hash__(cls) -> int:
        return type.__hash__(_real_datetime if cls is datetime else cls)

    def __instancecheck__(cls, value: object) -> bool:
        return type.__instancecheck__(_real_datetime if cls is datetime else cls, value)

    def __subclasscheck__(cls, other: type) -> bool:
        return type.__subclasscheck__(_real_datetime if cls is datetime else cls, other)


class datetime(_real_datetime, metaclass=_DatetimeType):  # type: ignore[misc]
    """Makes ordinary datetimes, which compare, print and pickle as they do with no clock.

    freezegun's own class adds the UTC offset to an aware `now()`, and fails after the freeze.
    `date.today()` needs no stand-in: it calls `time.time`.
    """

    __module__ = "datetime"

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        return _real_datetime.__new__(_real_datetime if cls is datetime else cls, *args, **kwargs)

    @classmethod
    def now(cls, tz: dt.tzinfo | None = None) -> Any:
        return cls.fromtimestamp(_FUNCTIONS["time"](), tz)

    @classmethod
    def utcnow(cls) -> Any:
        return cls.now(dt.UTC).replace(tzinfo=None)


STAND_INS: dict[int, object] = {id(fake.real): fake for fake in _FUNCTIONS.values()}
"""By the id of the real thing."""
STAND_INS[id(_real_datetime)] = datetime

PATCHES: list[tuple[object, str, object]] = [
    *((time, name, fake) for name, fake in _FUNCTIONS.items()),
    (dt, "datetime", datetime),
]


def _reduce(moment: dt.datetime) -> tuple[Any, ...]:
    """pickle insists on the class that the datetime module holds at that moment."""
    return dt.datetime, moment.__reduce_ex__(4)[1]


def freeze(now: Callable[[], dt.datetime]) -> None:
    """Join freezegun's stack, so that a `freeze_time` inside or around a clock still works.

    `freeze_time().start()` would also search every module and give some of them real time.
    """
    copyreg.dispatch_table.setdefault(_real_datetime, _reduce)
    freezegun.freeze_factories.append(now)  # type: ignore[arg-type]
    freezegun.tz_offsets.append(dt.timedelta())
    freezegun.ignore_lists.append(())
    freezegun.tick_flags.append(False)


def thaw() -> None:
    freezegun.freeze_factories.pop()
    freezegun.tz_offsets.pop()
    freezegun.ignore_lists.pop()
    freezegun.tick_flags.pop()
