"""What the scheduler knows about each of its threads."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from pytest_agentlab.sim.clock.freezer import real_monotonic
from pytest_agentlab.sim.timeline import Event


@dataclass(eq=False)
class Wait:
    """What a thread is blocked on. Times are in ticks."""

    deadline: int | None = None
    wake: Callable[[], object] = lambda: None
    is_over: Callable[[], bool] = lambda: False
    on_threads: bool = False
    """Whether another thread is expected to end this wait."""
    on_sockets: bool = False
    is_time_out: bool = False
    """Whether the deadline is a time-out of `threading` or `queue`, rather than a sleep's end."""
    condition: object = None
    notified: bool = False
    since: float = field(default_factory=real_monotonic)


@dataclass(eq=False)
class Member:
    """A thread that lives in virtual time. `pool` is set while it runs a pool's job."""

    thread: threading.Thread
    pool: object = None
    wait: Wait | None = None
    running_since: float = field(default_factory=real_monotonic)
    background_wakes: int = 0
    time_outs: int = 0
    unrecorded: list[Event] = field(default_factory=list)
    failure: str = ""

    def resume(self) -> None:
        self.wait, self.running_since = None, real_monotonic()
