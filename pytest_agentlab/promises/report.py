"""What the gauntlet raises: every promise that broke, each with its shortest schedule."""

from dataclasses import dataclass, field
from textwrap import fill, indent
from typing import Any

from pytest_agentlab.promises.assertions import BrokenPromise
from pytest_agentlab.promises.schedules import Schedule
from pytest_agentlab.promises.world import SECRET, Run


@dataclass
class Break:
    """One broken promise, and the shortest run that shows it."""

    promise: str
    error: BrokenPromise
    run: Run
    faults: list[Any] = field(default_factory=list)
    """The faults that break it alone, whether they come once or as an outage."""

    @property
    def schedule(self) -> Schedule:
        return self.run.schedule

    def __str__(self) -> str:
        size = self.schedule.size
        faults = "1 fault" if size == 1 else f"{size} faults"
        lines = [
            f"Broken promise: {self.promise}",
            str(self.error),
            f"The shortest schedule has {faults}. To paste into a test:",
            indent(str(self.schedule), "    "),
        ]
        shown = list(map(repr, self.schedule.faults))
        if others := [each for each in map(repr, self.faults) if each not in shown]:
            # A name is kept on one line by hiding its spaces from `fill`.
            names = ", ".join(each.replace(SECRET, "...").replace(" ", "\0") for each in others)
            text = fill(f"Also broken by: {names}", 80, subsequent_indent="    ")
            lines.append(text.replace("\0", " "))
        return "\n".join(lines)


class GauntletFailure(AssertionError):
    """`breaks` has one entry for each promise. `promise` and `schedule` are the first one's."""

    def __init__(self, breaks: list[Break]) -> None:
        parts = list(map(str, breaks))
        if len(breaks) > 1:
            names = ", ".join(each.promise for each in breaks)
            parts.insert(0, f"{len(breaks)} promises are broken: {names}.")
        super().__init__("\n\n".join(parts))
        self.breaks = breaks
        self.promise, self.schedule = breaks[0].promise, breaks[0].schedule
        self.__cause__ = next(filter(None, (_own_error(each.run) for each in breaks)), None)


def _own_error(run: Run) -> BaseException | None:
    """What the agent raised, if its traceback helps. It does not if a fault was just passed on."""
    steps = [call.value for call in run.timeline.of("call")]
    if run.cancelled or run.stop or (steps and isinstance(steps[-1], BaseException)):
        return None
    return run.error
