"""Charts for a lab's pictures, as plain numbers. `svg.py` draws them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, get_args

if TYPE_CHECKING:
    from pytest_agentlab.sim.timeline import Event


@dataclass(frozen=True)
class Timelines:
    """Calls and waits along the time axis, a row for each run. Fill a row with `marks`."""

    title: str
    rows: dict[str, list[tuple[float, str, float]]]


@dataclass(frozen=True)
class Band:
    """Sampled values against the range that is allowed, at each x."""

    title: str
    xlabel: str
    ylabel: str
    x: list[float]
    low: list[float]
    high: list[float]
    samples: list[list[float]]


@dataclass(frozen=True)
class Counts:
    """How many events fell in each step of time, for a few series, with a limit to compare."""

    title: str
    ylabel: str
    step: float
    series: dict[str, list[float]]  # the times of the events
    limit: float | None = None
    limit_label: str = "limit"


@dataclass(frozen=True)
class Spans:
    """Labelled stretches of time, in rows. A line break in a row's name starts a note under it.

    A span is `(start, end, label, kind)`. Its kind, "work", "good", "bad" or "wait", colours it.
    """

    title: str
    rows: dict[str, list[tuple[float, float, str, str]]]
    xlabel: str = "seconds"


Chart = Timelines | Band | Counts | Spans


def marks(timeline: Iterable["Event"], since: float = 0.0) -> list[tuple[float, str, float]]:
    """The calls and waits of a clock's timeline, as a row that starts at `since`."""
    row = []
    for event in timeline:
        if event.kind == "wait" and isinstance(event.value, int | float):
            row.append((event.time - since, "wait", event.value))
        elif event.kind == "call":
            value = event.value if isinstance(event.value, type) else type(event.value)
            kind = "failed call" if issubclass(value, BaseException) else "call that worked"
            row.append((event.time - since, kind, 0.0))
    return row


def to_json(chart: Chart) -> dict[str, Any]:
    """Raises ValueError for a value that no axis could show."""
    if isinstance(chart, Band):
        _require_numbers([value for values in chart.samples for value in values])
    elif isinstance(chart, Counts):
        _require_numbers([time for times in chart.series.values() for time in times])
    elif isinstance(chart, Spans):
        _require_numbers([time for row in chart.rows.values() for span in row for time in span[:2]])
    return {"chart": type(chart).__name__, "fields": asdict(chart)}


def from_json(data: dict[str, Any]) -> Chart:
    kinds: dict[str, type[Chart]] = {kind.__name__: kind for kind in get_args(Chart)}
    return kinds[data["chart"]](**data["fields"])


def _require_numbers(values: Sequence[object]) -> None:
    for value in values:
        if not isinstance(value, int | float) or not abs(value) < 1e100 or math.isnan(value):
            raise ValueError(f"{value!r:.60} is not a number that can be drawn")
