"""When two values count as the same, and values that claim to be the same as any other."""

import dataclasses
import sys
from collections.abc import Callable
from itertools import islice
from typing import Any

import pytest

PLAIN = frozenset({str, int, float, bool, bytes, type(None)})
_APPROX = type(pytest.approx(0)).__mro__[-2]  # the base class of all that `approx` returns
# For a value of each built-in type, others of that type which no honest `==` takes for it.
_DECOYS: dict[Any, Callable[[Any], list[object]]] = {
    tuple: lambda value: [(object(),), tuple(object() for _ in value)],
    list: lambda value: [[object()], [object() for _ in value]],
    dict: lambda value: [{object(): object()}, dict.fromkeys(value, object())],
    set: lambda value: [{object()}],
    frozenset: lambda value: [frozenset({object()})],
    str: lambda value: ["no answer is this text"],
    bytes: lambda value: [b"no answer is this text"],
    int: lambda value: [-987_654_321],
    float: lambda value: [-987_654_321.5],
}


def same(got: Any, expected: Any) -> bool:
    """Whether both are the same plain data, in type as well as value."""
    if got is expected or expected is getattr(sys.modules.get("unittest.mock"), "ANY", same):
        return True
    got, expected = _plain(got), _plain(expected)
    if isinstance(expected, _APPROX):
        return not equals_anything(got) and bool(expected == got)
    if type(got) is not type(expected):
        return False
    if isinstance(expected, list | tuple):
        return len(got) == len(expected) and all(map(same, got, expected))
    if isinstance(expected, dict):
        return same(set(got), set(expected)) and all(same(got[k], expected[k]) for k in expected)
    if isinstance(expected, set | frozenset):
        return {(type(_plain(x)), x) for x in got} == {(type(_plain(x)), x) for x in expected}
    if dataclasses.is_dataclass(expected):
        names = [field.name for field in dataclasses.fields(expected)]
        return all(same(getattr(got, name), getattr(expected, name)) for name in names)
    if (contents := _contents(expected)) is not None:
        return same(_contents(got), contents)
    if isinstance(expected, float) and expected != expected:  # NaN, a table's missing value
        return bool(got != got)
    equal = got == expected
    try:
        return bool(equal)
    except (TypeError, ValueError):
        kind = type(expected).__name__
        raise RuntimeError(f"expect cannot compare two {kind} values; use require") from None


def _is(value: object, library: str, *classes: str) -> bool:
    """`isinstance`, for a library that we do not import ourselves."""
    module = sys.modules.get(library)
    return isinstance(value, tuple(getattr(module, name, ()) for name in classes))


def _plain(value: Any) -> Any:
    """A NumPy number, truth value or text as Python's own."""
    if type(value) not in PLAIN and _is(value, "numpy", "number", "bool_", "character"):
        return value.item()
    return value


def _contents(value: Any) -> object:
    """What is compared of an array or a table. The width of its numbers depends on the system."""
    if type(value) in PLAIN:
        return None
    if _is(value, "numpy", "ndarray"):
        return value.shape, value.tolist()
    if _is(value, "pandas", "DataFrame"):
        return list(value.columns), list(value.itertuples(name=None))
    if _is(value, "pandas", "Series"):
        return list(value.items())
    if _is(value, "pandas", "Index"):
        return list(value)
    return None


def equals_anything(value: Any, depth: int = 2) -> bool:
    """Catch `mock.ANY` and its kind, which would pass any plain `assert got == expected`."""
    kind: Any = type(value)
    if kind in PLAIN or kind.__eq__ is object.__eq__:
        return False
    try:
        if any((value == decoy) is True for decoy in _decoys(value)):
            return True
    except Exception:
        return False
    if isinstance(value, dict):
        value = list(islice(value.values(), 20))
    elif dataclasses.is_dataclass(value):
        value = list(getattr(value, "__dict__", {}).values())
    if depth and isinstance(value, list | tuple):
        return any(equals_anything(inner, depth - 1) for inner in value[:20])
    return False


def _decoys(value: Any) -> list[object]:
    kind = type(value)
    base: Any = next((each for each in kind.__mro__ if each in _DECOYS), None)
    if base is None or kind.__eq__ is base.__eq__:
        return [object()]
    return [object(), *(each for each in _DECOYS[base](value) if not base.__eq__(value, each))]
