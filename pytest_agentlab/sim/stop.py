"""The signals that end a run which could otherwise go on for ever."""

from collections.abc import Callable
from typing import ClassVar


class Stop(BaseException):
    """Ends a run, through any `except Exception`. Its text is a sentence for the learner."""

    first: ClassVar["Stop | None"] = None
    """The first one made since this was last set to None, so that a swallowed one is noticed."""

    watcher: ClassVar[Callable[["Stop"], None] | None] = None
    """Told of each new one. The clock uses it to follow a Stop into an asyncio task."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        if Stop.first is None:
            Stop.first = self
        if Stop.watcher is not None:
            Stop.watcher(self)


class Deadlock(Stop):
    """Every task waits, and nothing is left that could wake one."""


class EndlessWaiting(Stop):
    """The code passed one of the clock's limits."""


class ScriptExhausted(Stop):
    """A script was called more often than it allows."""
