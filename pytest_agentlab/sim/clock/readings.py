"""Notices code that waits for a deadline by reading the clock, in a way that passes no time."""

import sys
from dataclasses import dataclass, field
from time import process_time
from types import FrameType

from pytest_agentlab.sim.clock.callers import package_of
from pytest_agentlab.sim.clock.freezer import real_monotonic

# A busy loop: after this many readings, each further one takes this many seconds.
_MAX_READINGS, _SECONDS_PER_READING = 200_000, 0.01
# A loop round a real time-out: one place has read the clock this often, over this many real
# seconds, while the process had this share of a core at most. The figures are generous, so that
# ordinary work on a slow machine does not pass for polling.
_POLLS, _POLLING_SECONDS, _IDLE_SHARE = 5, 5.0, 0.05


@dataclass
class _Place:
    """A place in the code that reads the clock, and the real times of its first reading."""

    began: float = field(default_factory=real_monotonic)
    cpu: float = field(default_factory=process_time)
    count: int = 0


class Readings:
    """The readings since time last moved."""

    def __init__(self) -> None:
        self.count = 0
        self._places: dict[tuple[int, int], _Place] = {}

    def add(self, caller: FrameType | None) -> float:
        """Count a reading, and give the seconds that it should take. That is nearly always 0."""
        self.count += 1
        if self.count > _MAX_READINGS:
            return _SECONDS_PER_READING
        # The standard library is left out: `logging` reads the clock in one place for everyone.
        if self.count < _POLLS or not caller or package_of(caller) in sys.stdlib_module_names:
            return 0
        key = (id(caller.f_code), caller.f_lasti)
        place = self._places.get(key) or self._places.setdefault(key, _Place())
        place.count += 1
        seconds = real_monotonic() - place.began
        if place.count < _POLLS or seconds < _POLLING_SECONDS:
            return 0
        self._places.clear()
        return seconds if process_time() - place.cpu < _IDLE_SHARE * seconds else 0
