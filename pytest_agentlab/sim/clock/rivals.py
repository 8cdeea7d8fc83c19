"""Stops code that uses a library with a time of its own, which the clock cannot follow."""

import asyncio
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pytest_agentlab.sim.clock.scheduler import active
from pytest_agentlab.sim.stop import Stop

__tracebackhide__ = True

_real_get_running_loop = asyncio.get_running_loop


class RivalClock(Stop):
    """The code uses a library whose waits or dates would disagree with the virtual clock."""


def _is_under_test() -> bool:
    """A server that the test starts in a thread may keep its own time."""
    scheduler = active()
    return bool(scheduler and scheduler.is_under_test(scheduler.me()))


def _get_running_loop() -> asyncio.AbstractEventLoop:
    """`asyncio.sleep`, `timeout` and `wait_for` all begin with this call."""
    loop = _real_get_running_loop()
    if not isinstance(loop, asyncio.BaseEventLoop) and _is_under_test():
        library = type(loop).__module__.partition(".")[0]
        raise RivalClock(
            f"The virtual clock cannot follow the timers of {library}'s event loop. Use"
            " asyncio's own loop in this test, or run this part inside `with clock.real_time():`."
        )
    return loop


def trio_needs_real_time() -> bool:
    """Called when trio reads the time. Its timers would wait for ever on virtual time."""
    if not _is_under_test():
        return True
    # Only the user's tasks are stopped. trio would report a Stop in its run loop, or in one of its
    # own tasks such as "<init>", as a bug in trio.
    trio = sys.modules["trio"].lowlevel
    if trio.in_trio_task() and not trio.current_task().name.startswith("<"):
        raise RivalClock(
            "The virtual clock cannot follow trio's timers. Run this test on asyncio, or use"
            " trio.testing.MockClock in place of the clock."
        )
    return False


def _refusing(real: Callable[..., Any]) -> Callable[..., Any]:
    def travel(*args: Any, **kwargs: Any) -> Any:
        if active():
            raise RivalClock(
                "time_machine cannot set the time while the virtual clock runs. Use"
                " clock.advance(seconds), or freezegun's freeze_time."
            )
        return real(*args, **kwargs)

    return travel


PATCHES: list[tuple[object, str, object]] = [
    (asyncio, "get_running_loop", _get_running_loop),
    (asyncio.events, "get_running_loop", _get_running_loop),
]

# This import cannot wait until a clock runs. time_machine would then take our stand-ins for C
# functions, and crash the interpreter when it writes into them.
with suppress(ImportError):
    import time_machine

    PATCHES.append((time_machine.travel, "start", _refusing(time_machine.travel.start)))
    if traveller := getattr(time_machine, "Traveller", None):  # It has this name since version 3.
        PATCHES.append((traveller, "shift", _refusing(traveller.shift)))
        PATCHES.append((traveller, "move_to", _refusing(traveller.move_to)))
