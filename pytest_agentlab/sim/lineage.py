"""Which task or thread made a call, and whether one call came after another or beside it.

Tasks, threads and pool jobs form a tree of branches, which `clock/forks.py` keeps while a clock
runs. With no clock, every call is on the root, so each one comes after the last.
"""

import itertools
import threading
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field

_serials = itertools.count()


def _next_serial() -> int:
    return next(_serials)


@dataclass(eq=False)
class Branch:
    """A task, a thread or a pool's job."""

    parent: "Branch | None" = None
    born: int = field(default_factory=_next_serial)
    is_over: Callable[[], bool] = lambda: False
    """Whether the code that started it can have seen how it ended."""

    def end(self) -> None:
        self.is_over = lambda: True

    def path(self) -> list["Branch"]:
        """The branches from the root down to this one."""
        path = [self]
        while parent := path[-1].parent:
            path.append(parent)
        return path[::-1]


ROOT = Branch()


class _ThisThread(threading.local):
    branch = ROOT


of_task: ContextVar[Branch] = ContextVar("agentlab_branch", default=ROOT)
of_thread = _ThisThread()


def current() -> Branch:
    """A task may start a thread, and a thread may run tasks. The younger one is the caller."""
    task, thread = of_task.get(), of_thread.branch
    return task if task.born > thread.born else thread


@dataclass(frozen=True)
class Moment:
    """A point on a branch, such as the start of a call."""

    branch: Branch = field(default_factory=current)
    serial: int = field(default_factory=_next_serial)

    def follows(self, earlier: "Moment") -> bool:
        """Whether the code at this point can know how the earlier call went.

        A retry in a new task follows the attempt in the last one. Two tasks that were started
        together do not follow each other, even if one has finished.
        """
        if self.branch is earlier.branch:
            return True
        pairs = itertools.zip_longest(self.branch.path(), earlier.branch.path())
        mine, theirs = next((one, other) for one, other in pairs if one is not other)
        started_later = mine is None or mine.born > earlier.serial
        return started_later and (theirs is None or theirs.is_over())
