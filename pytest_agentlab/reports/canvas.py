"""A small SVG drawing with a title, two axes and a legend."""

import math
from collections.abc import Callable, Iterable, Sequence
from html import escape
from unicodedata import east_asian_width

WIDTH = 720
INK, GREY, GRID = "#1f2328", "#6b7280", "#e5e7eb"
_TOP, _RIGHT, _AXIS, _LINE = 44, 24, 46, 20  # margins, and the height of a line of the legend

Scale = Callable[[float], float]


class Canvas:
    """On white, so that it reads in a light theme and in a dark one. Positions are in pixels."""

    def __init__(self, title: str, *, left: float = 64, height: float = 200) -> None:
        self.left, self.right = left, WIDTH - _RIGHT
        self.top, self.bottom = _TOP, _TOP + height
        self._title = title
        self._shapes: list[str] = []
        self._legend: dict[str, tuple[str, str]] = {}
        self.text(16, 26, title, size=15, anchor="start")

    def x_axis(self, label: str, low: float, high: float, ticks: Iterable[float]) -> Scale:
        scale = _scale(low, high, self.left, self.right)
        self.line(self.left, self.bottom, self.right, self.bottom, GREY)
        for tick in ticks:
            self.line(scale(tick), self.bottom, scale(tick), self.bottom + 4, GREY)
            self.text(scale(tick), self.bottom + 18, f"{tick:g}")
        self.text((self.left + self.right) / 2, self.bottom + 36, label)
        return scale

    def y_axis(self, label: str, low: float, high: float, *, log: bool = False) -> Scale:
        """With `log`, the axis is straight near zero and logarithmic away from it."""
        bend: Scale = math.asinh if log else float
        straight = _scale(bend(low), bend(high), self.bottom, self.top + 4)
        ticks = round_ticks(low, high)
        if log:
            powers = math.ceil(math.log10(max(high, 10)))
            ticks = [0, *(10.0**power for power in range(0, powers, powers // 6 + 1))]
        for tick in ticks:
            y = straight(bend(tick))
            self.line(self.left, y, self.right, y, GRID)
            self.text(self.left - 6, y + 4, f"{tick:g}", anchor="end")
        middle = (self.top + self.bottom) / 2
        self.text(18, middle, label, turn=True)
        return lambda value: straight(bend(value))

    def line(
        self, x: float, y: float, to_x: float, to_y: float, color: str, width: float = 1
    ) -> None:
        self._add("line", x1=x, y1=y, x2=to_x, y2=to_y, stroke=color, stroke_width=width)

    def box(
        self, x: float, y: float, to_x: float, to_y: float, color: str, opacity: float = 1
    ) -> None:
        size = {"width": max(abs(to_x - x), 1), "height": abs(to_y - y)}
        self._add("rect", x=min(x, to_x), y=min(y, to_y), fill=color, opacity=opacity, **size)

    def mark(self, shape: str, x: float, y: float, color: str, size: float = 5) -> None:
        """`shape` is "dot", "cross", "line" or "box"."""
        if shape == "dot":
            self._add("circle", cx=x, cy=y, r=size, fill=color)
        elif shape == "cross":
            self.line(x - size, y - size, x + size, y + size, color, size / 2)
            self.line(x - size, y + size, x + size, y - size, color, size / 2)
        elif shape == "line":
            self.line(x - size - 2, y, x + size + 2, y, color, 3)
        else:
            self.box(x - size, y - size, x + size, y + size, color)

    def text(
        self,
        x: float,
        y: float,
        words: str,
        color: str = INK,
        *,
        size: int = 12,
        anchor: str = "middle",
        turn: bool = False,
    ) -> None:
        turned = {"transform": f"rotate(-90 {x:g} {y:g})"} if turn else {}
        self._add("text", words, x=x, y=y, fill=color, font_size=size, text_anchor=anchor, **turned)

    def explain(self, label: str, shape: str, color: str) -> None:
        """Add an entry to the legend, once."""
        self._legend[label] = shape, color

    def finish(self) -> str:
        x, y = 24.0, self.bottom + _AXIS + 12
        for label, (shape, color) in self._legend.items():
            if x > 24 and x + text_width(label) > self.right:
                x, y = 24, y + _LINE
            self.mark(shape, x, y - 4, color)
            self.text(x + 12, y, label, anchor="start")
            x += text_width(label) + 36
        height = round(y + 14)
        head = (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" '
            f'width="{WIDTH}" height="{height}" role="img" font-family="sans-serif">'
        )
        paper = f'<rect width="{WIDTH}" height="{height}" rx="6" fill="#fff"/>'
        title = f"<title>{_escape(self._title)}</title>"
        return "\n".join([head, title, paper, *self._shapes, "</svg>\n"])

    def _add(self, tag: str, words: str = "", /, **attributes: float | str) -> None:
        pairs = " ".join(
            f'{name.replace("_", "-")}="{value if isinstance(value, str) else round(value, 1)}"'
            for name, value in attributes.items()
        )
        self._shapes.append(f"<{tag} {pairs}" + (f">{_escape(words)}</{tag}>" if words else "/>"))


def round_ticks(low: float, high: float) -> list[float]:
    """Up to nine round numbers from `low` to `high`."""
    if high <= low:
        return [low]
    unit = 10.0 ** math.floor(math.log10((high - low) / 8))
    step = next(unit * factor for factor in (1, 2, 5, 10, 20) if (high - low) / factor <= 8 * unit)
    return [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)]


def text_width(words: Sequence[str]) -> float:
    """About how many pixels `words` take at the usual size."""
    return sum(12 if east_asian_width(char) in "WF" else 6.8 for char in words)


def _scale(low: float, high: float, start: float, end: float) -> Scale:
    return lambda value: start + (value - low) / (high - low or 1) * (end - start)


def _escape(words: str) -> str:
    """XML has no way to hold a control character."""
    return escape("".join(char if char.isprintable() else " " for char in str(words)))
