"""A record of what happened and when: calls, waits and effects."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from unicodedata import east_asian_width

_WIDTH = 76
_HEAD, _TAIL = 8, 6


@dataclass(frozen=True, slots=True)
class Event:
    """`detail` is for people. `value` is for code: a call's step, or a wait's seconds."""

    time: float
    kind: str
    detail: str = ""
    value: object = None
    source: str = ""
    """The name of what was called, where several things are."""
    size: int = 0
    """The length of a call's request, in a script that has a `PromptTooLong`."""
    call: int = field(default=0, compare=False, repr=False)
    """A number that the attempts at one call share. It is 0 in an event recorded by hand."""
    takes: float = 0
    """The seconds from a call to its `Slow` outcome."""


class Timeline:
    """Events in the order they happened. `now` gives the time of each new one."""

    def __init__(self, events: Iterable[Event] = (), now: Callable[[], float] = float) -> None:
        self.events = list(events)
        self.now = now

    def record(
        self, kind: str, detail: str = "", value: object = None, source: str = "", size: int = 0
    ) -> Event:
        """Add an event at the present time, as in `record("effect", "charged order 7")`."""
        event = Event(self.now(), kind, detail, value, source, size)
        self.events.append(event)
        return event

    def of(self, kind: str) -> list[Event]:
        return [event for event in self.events if event.kind == kind]

    def without(self, secret: str) -> "Timeline":
        """A copy that is safe to print."""
        events = (replace(e, detail=e.detail.replace(secret, "[secret]")) for e in self.events)
        return Timeline(events, self.now)

    def clear(self) -> None:
        self.events.clear()

    def __iter__(self) -> Iterator[Event]:
        return iter(self.events)

    def __len__(self) -> int:
        return len(self.events)

    def __repr__(self) -> str:
        return f"<Timeline of {len(self)} events>"

    def __str__(self) -> str:
        return self.render()

    def render(self, focus: Event | None = None) -> str:
        """One line per event. A long timeline keeps its ends and what surrounds `focus`."""
        count = len(self.events)
        shown = {*range(_HEAD), *range(count - _TAIL, count)}
        numbers: Counter[str] = Counter()
        labels = []
        for index, event in enumerate(self.events):
            if event is focus:
                shown.update(range(index - 4, index + 2))
            label = event.kind
            if label == "call":
                numbers[event.source] += 1
                label = f"{event.source or label} {numbers[event.source]}"
            labels.append(label)
        shown.update([index + 1 for index in shown if index + 2 in shown])
        rows = [(i, format_seconds(self.events[i].time)) for i in sorted(shown) if 0 <= i < count]
        time_width = max((len(time) for _, time in rows), default=0)
        label_width = max((len(labels[index]) for index, _ in rows), default=0)
        lines, previous = [], -1
        for index, time in rows:
            if index > previous + 1:
                lines.append(f"{'...':>{time_width}}  {index - previous - 1:,} more events")
            detail = self.events[index].detail
            lines.append(_fit(f"{time:>{time_width}}  {labels[index]:<{label_width}}  {detail}"))
            previous = index
        return "\n".join(lines)


def format_seconds(seconds: float) -> str:
    """Such as 7.0s, 0.25s or 1e+12s."""
    if not seconds < 1e9 or 0 < seconds < 0.01:
        return f"{seconds:.3g}s"
    return f"{seconds:.2f}".removesuffix("0") + "s" if seconds < 1 else f"{seconds:.1f}s"


def _fit(line: str) -> str:
    """One printable line of at most `_WIDTH` terminal columns."""
    line = "".join(char if char.isprintable() else " " for char in line[: 2 * _WIDTH]).rstrip()
    widths = [2 if east_asian_width(char) in "WF" else 1 for char in line]
    if sum(widths) <= _WIDTH:
        return line
    while sum(widths) > _WIDTH - 3:
        widths.pop()
    return line[: len(widths)] + "..."
