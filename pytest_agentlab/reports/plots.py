"""Charts for a lab's pictures. Each is plain numbers that can draw itself with matplotlib."""

import io
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from pytest_agentlab.basics.text import count

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from pytest_agentlab.sim.timeline import Event

WIDTH = 720  # CSS pixels; the image has twice as many
# Told apart with any colour vision.
_BLUE, _ORANGE, _GREEN, _GREY = "#0072b2", "#d55e00", "#009e73", "#6b7280"


@dataclass(frozen=True)
class Timelines:
    """Calls and waits along the time axis, a row for each run. Fill a row with `marks`."""

    title: str
    rows: dict[str, list[tuple[float, str, float]]]

    def draw(self, axes: "Axes") -> None:
        styles = {"failed call": ("X", _ORANGE), "call that worked": ("o", _GREEN)}
        end = max((at + long for row in self.rows.values() for at, _, long in row), default=0)
        for height, row in enumerate(self.rows.values()):
            for start, _, seconds in (mark for mark in row if mark[1] == "wait"):
                axes.plot([start, start + seconds], [height] * 2, color=_BLUE, lw=3, label="wait")
                if seconds > end / 25:
                    place = (start + seconds / 2, height - 0.14)
                    axes.annotate(f"{seconds:.1f} s", place, ha="center", size=8, color=_BLUE)
            for kind, (marker, color) in styles.items():
                if times := [time for time, what, _ in row if what == kind]:
                    heights = [height] * len(times)
                    axes.scatter(times, heights, 60, color, marker=marker, zorder=3, label=kind)
        calls = [sum(what != "wait" for _, what, _ in row) for row in self.rows.values()]
        names = [f"{name}\n{count(n, 'call')}" for name, n in zip(self.rows, calls, strict=True)]
        axes.set_yticks(range(len(names)), names)
        axes.set(xlabel="seconds", ylim=(len(names) - 0.5, -0.6))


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

    def draw(self, axes: "Axes") -> None:
        step = min((b - a for a, b in zip(self.x, self.x[1:], strict=False)), default=1)
        for x, low, high, values in zip(self.x, self.low, self.high, self.samples, strict=True):
            axes.bar(x, high - low, 0.7 * step, low, color=_BLUE, alpha=0.18, label="allowed")
            spots = [
                (x + step * 0.6 * ((i + 0.5) / len(values) - 0.5), v) for i, v in enumerate(values)
            ]
            for inside, label, color, marker in (
                (True, "yours", _BLUE, "."),
                (False, "yours, outside", _ORANGE, "x"),
            ):
                if found := [s for s in spots if (low - 1e-9 <= s[1] <= high + 1e-9) == inside]:
                    xs, ys = zip(*found, strict=True)
                    axes.scatter(xs, ys, 12, color, marker=marker, label=label)
        top = max((value for values in self.samples for value in values), default=0)
        if top > 10 * max(self.high):
            axes.set_yscale("symlog")  # or the band would be too thin to see
        axes.set(xlabel=self.xlabel, ylabel=self.ylabel, xticks=self.x)
        axes.set_ylim(bottom=min(0, *(v for values in self.samples for v in values), *self.low))


@dataclass(frozen=True)
class Counts:
    """How many events fell in each step of time, for a few series, with a limit to compare."""

    title: str
    ylabel: str
    step: float
    series: dict[str, list[float]]  # the times of the events
    limit: float | None = None
    limit_label: str = "limit"

    def draw(self, axes: "Axes") -> None:
        colors = [_ORANGE, _BLUE, _GREEN, _GREY]
        for index, (label, times) in enumerate(self.series.items()):
            counts = Counter(int(time // self.step) for time in times)
            starts, color = [slot * self.step for slot in counts], colors[index % len(colors)]
            heights = list(counts.values())
            axes.bar(starts, heights, self.step, align="edge", color=color, alpha=0.75, label=label)
        if self.limit is not None:
            axes.axhline(self.limit, color=_GREY, linestyle="--", lw=1, label=self.limit_label)
        axes.set(xlabel="seconds", ylabel=self.ylabel)


Chart = Timelines | Band | Counts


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
    return {"chart": type(chart).__name__, "fields": asdict(chart)}


def from_json(data: dict[str, Any]) -> Chart:
    kinds: dict[str, type[Chart]] = {kind.__name__: kind for kind in (Timelines, Band, Counts)}
    return kinds[data["chart"]](**data["fields"])


def _require_numbers(values: Sequence[object]) -> None:
    for value in values:
        if not isinstance(value, int | float) or not abs(value) < 1e100 or math.isnan(value):
            raise ValueError(f"{value!r:.60} is not a number that can be drawn")


def png(chart: Chart) -> bytes:
    """On white, so that it reads in a light theme and a dark one. It leaves pyplot alone."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(WIDTH / 90, 3.4), dpi=180, layout="constrained", facecolor="white")
    axes = figure.add_subplot()
    chart.draw(axes)
    axes.set_title(chart.title, loc="left", size=11)
    axes.spines[["top", "right"]].set_visible(False)
    handles, labels = axes.get_legend_handles_labels()
    if legend := dict(zip(labels, handles, strict=True)):
        columns = len(legend) if sum(map(len, legend)) < 80 else 2
        figure.legend(
            legend.values(), legend, loc="outside lower center", ncols=columns, frameon=False
        )
    image = io.BytesIO()
    figure.savefig(image, format="png")
    return image.getvalue()
