"""Hypothesis strategies that mix the edges, and a way to try the fixed ones on every run.

Hypothesis is imported only when one of these is called, so that a lab which uses only the fixed
edge cases does not wait for it.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

T = TypeVar("T")
Check = TypeVar("Check", bound=Callable[..., Any])


def always(**cases: Iterable[Any]) -> Callable[[Check], Check]:
    """Make a `@given` check try these values on every run, before the generated ones.

    Name each argument that `@given` names. The lists advance together, and a shorter one starts
    again, so there are as many examples as the longest list has values.
    """
    from hypothesis import example

    columns = {name: list(values) for name, values in cases.items()}
    if not columns or not all(columns.values()):
        raise ValueError("always() needs at least one value for each argument of @given.")

    def decorate(check: Check) -> Check:
        # Hypothesis starts with the example that was added last.
        for row in reversed(range(max(map(len, columns.values())))):
            arguments = {name: values[row % len(values)] for name, values in columns.items()}
            check = example(**arguments)(check)
        return check

    return decorate


def any_text(
    *words: str, empty: bool = True, spaces: bool = True, lines: bool = True
) -> "SearchStrategy[str]":
    """Short texts made of `words` and awkward characters. The options are those of `texts`."""
    from hypothesis import strategies as st

    pieces = [*words, "a", "B", "7", "余额", "ß", "É", "\N{GRINNING FACE}", *"-_.%*'\"\\{"]
    if spaces:
        pieces += [" ", "  ", "\t", "\N{IDEOGRAPHIC SPACE}"]
    if spaces and lines:
        pieces += ["\n", "\r\n"]
    piece = st.sampled_from(pieces)
    if words:
        piece = st.sampled_from(words) | piece
    text = st.lists(piece, max_size=12).map("".join)
    return text if empty else text.filter(str.strip)


def any_history(events: Sequence[T]) -> "SearchStrategy[list[T]]":
    """Histories of up to 40 events, in runs, so that "three in a row" is not left to luck."""
    from hypothesis import strategies as st

    runs = st.lists(st.tuples(st.sampled_from(events), st.integers(1, 5)), max_size=8)
    return runs.map(lambda drawn: [event for event, count in drawn for _ in range(count)])
