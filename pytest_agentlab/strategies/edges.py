"""Fixed edge cases. Each function gives a new list, the same on every run, plainest case first."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations, product
from typing import Any, TypeVar

T = TypeVar("T")

# These are above what the audit's additions keep, and above the limits that learners tend to add.
LONG_TEXT = 20_000
MANY_ITEMS = 300


def texts(
    sample: str = "Some text",
    *,
    empty: bool = True,
    spaces: bool = True,
    lines: bool = True,
    longest: int = LONG_TEXT,
) -> list[str]:
    """`sample`, and texts that hold it and that careless code would change.

    Turn off what the handout rules out: `empty` texts and those that are only white space, any
    added white space (`spaces`), or line breaks (`lines`). No text is longer than `longest`.
    """
    found = [
        sample,
        f"MiXed-{sample}-Case",
        f"{sample}{sample}",
        f"余额{sample}Größe\N{GRINNING FACE}e\N{COMBINING ACUTE ACCENT}",
        f"""'{sample}"\\n%s_{{0}}*[a]<b>&""",
    ]
    if empty:
        found.append("")
    if empty and spaces:
        found.append(" ")
    if spaces:
        found += [f"  {sample}  ", f"a  b\t{sample}\N{IDEOGRAPHIC SPACE}"]
    if spaces and lines:
        found += [f"\n{sample}\n", f"first\r\n\r\n  {sample}\nlast"]
        found.append("line\n" * MANY_ITEMS + sample)
    # The sample comes last, so that code which reads only the start of a text misses it.
    padding = "".join(f"x{number}x." for number in range(longest // 4 + 1))
    room = max(longest - len(sample) - 1, 0)
    found.append(f"{padding[:room]}.{sample}")
    return [text for text in dict.fromkeys(found) if len(text) <= longest]


def lookalikes(name: str) -> list[str]:
    """Other names that a loose comparison would take for `name`."""
    found = [f"{name}.bak", f"{name}2", f"x{name}", name[:-1], name[1:], name.swapcase()]
    found += [name.upper(), name.lower(), f" {name}", f"{name} "]
    # These match `name` if they are used as a pattern of SQL, a shell or a regular expression.
    found += [name[:-1] + wildcard for wildcard in "_%?*."]
    return [other for other in dict.fromkeys(found) if other and other != name]


def numbers(*limits: float, low: float | None = None, high: float | None = None) -> list[float]:
    """Zero, small, negative and huge numbers, and each limit with its neighbours on both sides.

    They are floats if any argument is one. `low` and `high` bound the domain, and are tried too.
    """
    marks = [mark for mark in (*limits, low, high) if mark is not None]
    fractions = any(isinstance(mark, float) for mark in marks)
    step = 0.001 if fractions else 1
    found = [1, 0, -1, 2, step, -step, 10**9, -(10**9)]
    for mark in marks:
        found += [mark, mark - step, mark + step]
    return [
        float(number) if fractions else number
        for number in dict.fromkeys(found)
        if (low is None or number >= low) and (high is None or number <= high)
    ]


def lists(
    item: Callable[[int], T], *, empty: bool = True, repeats: bool = True, longest: int = MANY_ITEMS
) -> list[list[T]]:
    """Lists of `item(0)`, `item(1)` and so on: short, out of order, with repeats, and long."""
    orders: list[Sequence[int]] = [[0], [0, 1], [1, 2, 0]]
    if empty:
        orders.append([])
    if repeats:
        orders += [[0, 0], [0, 1, 0], [0, 0, 0]]
    if list(range(longest)) not in orders:
        orders.append(range(longest))
    return [[item(number) for number in order] for order in orders if len(order) <= longest]


def histories(events: Sequence[T], *, up_to: int = 3, longest: int = MANY_ITEMS) -> list[list[T]]:
    """Every history of at most `up_to` events, and then long ones.

    In the long ones, each event comes first and is followed by a run of each event, so code that
    forgets old events gets one of them wrong. `longest=0` leaves them out.
    """
    found = [list(each) for size in range(up_to + 1) for each in product(events, repeat=size)]
    if longest > up_to:
        found += [[first] + [rest] * (longest - 1) for first, rest in product(events, repeat=2)]
    return found


def at_each_step(steps: Sequence[Any], *faults: Any) -> list[list[Any]]:
    """`steps` with one fault put in before one step, for each fault and each step."""
    return [
        [*steps[:place], fault, *steps[place:]] for place in range(len(steps)) for fault in faults
    ]


def overlaps(*rules: Iterable[T]) -> list[tuple[T, T]]:
    """Each pair of cases from two different rules. The case of the earlier rule comes first."""
    cases = [list(rule) for rule in rules]
    return [pair for earlier, later in combinations(cases, 2) for pair in product(earlier, later)]


def incomplete(fields: Mapping[str, Any]) -> list[dict[str, Any]]:
    """`fields` with each one left out in turn, then with each one None, and then with none."""
    without = [{key: value for key, value in fields.items() if key != gone} for gone in fields]
    found = [*without, *({**fields, key: None} for key in fields)]
    return found if len(fields) == 1 else [*found, {}]


def deep_subclass(base: type[T]) -> type[T]:
    """A class five levels below `base`. Neither it nor its parents have `base` in their names."""
    for level in range(1, 6):
        base = type(f"Level{level}", (base,), {})
    return base


def errors(message: str = "It failed.") -> list[Exception]:
    """Errors of unrelated classes, for a rule about any `Exception`. One of them has no text."""
    kinds = [RuntimeError, ValueError, TypeError, KeyError, OSError, TimeoutError]
    own = type("UnexpectedError", (Exception,), {})
    return [*(kind(message) for kind in kinds), own(message), own()]
