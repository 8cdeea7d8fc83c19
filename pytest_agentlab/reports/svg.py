"""Drawing a chart as SVG, for notebooks, handouts and the browser."""

from collections import Counter
from itertools import cycle, pairwise

from pytest_agentlab.basics.text import count
from pytest_agentlab.reports.canvas import GREY, GRID, Canvas, round_ticks, text_width
from pytest_agentlab.reports.plots import Band, Chart, Counts, Spans, Timelines

# Told apart with any colour vision.
BLUE, ORANGE, GREEN, PALE = "#0072b2", "#d55e00", "#009e73", "#cfe5f2"
_ROW = 56


def svg(chart: Chart) -> str:
    match chart:
        case Timelines():
            return _timelines(chart).finish()
        case Band():
            return _band(chart).finish()
        case Counts():
            return _counts(chart).finish()
        case Spans():
            return _spans(chart).finish()


def _timelines(chart: Timelines) -> Canvas:
    styles = {"failed call": ("cross", ORANGE), "call that worked": ("dot", GREEN)}
    names = max(map(text_width, [*chart.rows, "100 calls"]))
    canvas = Canvas(chart.title, left=min(names + 28, 300), height=_ROW * len(chart.rows))
    end = max((at + long for row in chart.rows.values() for at, _, long in row), default=0) or 1
    x = canvas.x_axis("seconds", -0.03 * end, 1.03 * end, round_ticks(0, end))
    for index, (name, row) in enumerate(chart.rows.items()):
        y = canvas.top + _ROW * (index + 0.5)
        calls = [(at, what) for at, what, _ in row if what != "wait"]
        canvas.text(canvas.left - 8, y - 2, name, anchor="end")
        canvas.text(canvas.left - 8, y + 13, count(len(calls), "call"), GREY, anchor="end")
        for start, _, seconds in (mark for mark in row if mark[1] == "wait"):
            canvas.line(x(start), y, x(start + seconds), y, BLUE, 3)
            canvas.explain("wait", "line", BLUE)
            if seconds > end / 14:
                canvas.text(x(start + seconds / 2), y - 10, f"{seconds:.1f} s", BLUE, size=11)
        for at, what in calls:
            shape, color = styles.get(what, ("box", GREY))
            canvas.mark(shape, x(at), y, color)
            canvas.explain(what, shape, color)
    return canvas


def _band(chart: Band) -> Canvas:
    canvas = Canvas(chart.title)
    step = min((b - a for a, b in pairwise(chart.x)), default=1)
    first, last = min(chart.x, default=0), max(chart.x, default=0)
    every = [0, *chart.low, *chart.high, *(value for values in chart.samples for value in values)]
    too_thin = max(every) > 10 * max(chart.high, default=0)  # the band, on a straight axis
    y = canvas.y_axis(chart.ylabel, min(every), max(every), log=too_thin)
    x = canvas.x_axis(chart.xlabel, first - 0.6 * step, last + 0.6 * step, chart.x)
    canvas.explain("allowed", "box", PALE)
    for at, low, high, values in zip(chart.x, chart.low, chart.high, chart.samples, strict=True):
        canvas.box(x(at - 0.35 * step), y(low), x(at + 0.35 * step), y(high), PALE)
        for index, value in enumerate(values):
            inside = low - 1e-9 <= value <= high + 1e-9
            shape, color = ("dot", BLUE) if inside else ("cross", ORANGE)
            aside = 0.6 * step * ((index + 0.5) / len(values) - 0.5)
            canvas.mark(shape, x(at + aside), y(value), color, 1.5 if inside else 2.5)
            canvas.explain("yours" if inside else "yours, outside", shape, color)
    return canvas


def _counts(chart: Counts) -> Canvas:
    canvas = Canvas(chart.title)
    series = {
        label: Counter(time // chart.step * chart.step for time in times)
        for label, times in chart.series.items()
    }
    starts = [0, *(start for counts in series.values() for start in counts)]
    heights = [1, chart.limit or 0, *(n for counts in series.values() for n in counts.values())]
    first, last = min(starts), max(starts) + chart.step
    y = canvas.y_axis(chart.ylabel, 0, max(heights))
    x = canvas.x_axis("seconds", first, last, round_ticks(first, last))
    for (label, counts), color in zip(series.items(), cycle([ORANGE, BLUE, GREEN, GREY])):
        canvas.explain(label, "box", color)
        for start, height in counts.items():
            canvas.box(x(start), y(0), x(start + chart.step), y(height), color, 0.8)
    if chart.limit is not None:
        canvas.line(canvas.left, y(chart.limit), canvas.right, y(chart.limit), GREY, 1.5)
        canvas.explain(chart.limit_label, "line", GREY)
    return canvas


def _spans(chart: Spans) -> Canvas:
    # These are pale, so that a label can be read on them.
    fills = {"work": PALE, "good": "#b3e2d5", "bad": "#f6cfb0", "wait": GRID}
    names = [name.partition("\n") for name in chart.rows]
    widest = max((text_width(part) for parts in names for part in parts), default=0)
    canvas = Canvas(chart.title, left=min(widest + 36, 300), height=44 * len(names))
    last = max((span[1] for row in chart.rows.values() for span in row), default=0) or 1
    x = canvas.x_axis(chart.xlabel, 0, last, round_ticks(0, last))
    for index, ((name, _, note), row) in enumerate(zip(names, chart.rows.values(), strict=True)):
        y = canvas.top + 44 * (index + 0.5)
        canvas.text(canvas.left - 8, y - 3 if note else y + 4, name, anchor="end")
        if note:
            canvas.text(canvas.left - 8, y + 12, note, GREY, anchor="end")
        for start, end, label, kind in row:
            canvas.box(x(start) + 1, y - 14, x(end) - 1, y + 14, fills.get(kind, PALE))
            room = x(end) - x(start)
            if text_width(label) <= room:
                size = 12 if 1.4 * text_width(label) <= room else 10
                canvas.text((x(start) + x(end)) / 2, y + 4, label, size=size)
    return canvas
