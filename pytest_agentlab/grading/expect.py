"""What a check calls to judge an answer and to say why it is wrong."""

import dataclasses
import enum
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from pytest_agentlab.basics.text import cut

INPUT = "_agentlab_input"  # set on an exception by `described`; the `_` keeps it out of `show`
_UNSET: Any = object()
_SHOWN = 300


class Mismatch(AssertionError):
    """The answer broke a rule. The fields are the lines that the learner reads."""

    blames_return = True  # False: the line that the answer returned from is not shown

    def __init__(self, reason: str, input: str, expected: str, got: str, hint: str) -> None:
        super().__init__(reason)
        self.reason, self.input, self.expected, self.got = reason, input, expected, got
        self.hint = hint

    def __str__(self) -> str:
        rows = {"Input": self.input, "Expected": self.expected, "Got": self.got}
        return "\n".join([self.reason, *(f"{k}: {v}" for k, v in rows.items() if v)])


class Plain(str):
    """Text that a failure shows without quotes: `got=Plain("no file")`."""

    __repr__ = str.__str__


def expect(
    got: object, expected: object, reason: str = "", *, input: str = "", hint: str = ""
) -> None:
    """Fail unless `got` is the same plain data as `expected`, in type as well as value.

    `None` is not `False`, `1` is not `True`, and an object equal to everything equals nothing.
    `input` describes the case in words; by default it is the last call of the task's function.
    """
    __tracebackhide__ = True
    if not same(got, expected):
        wanted, found = show(expected), show(got)
        reason = reason or f"Expected {cut(wanted, 40)}, but got {cut(found, 40)}."
        raise Mismatch(reason, input, wanted, found, hint)


def require(
    holds: object,
    reason: str,
    *,
    input: str = "",
    expected: str = "",
    got: object = _UNSET,
    hint: str = "",
) -> None:
    """Fail with `reason` unless `holds`. `expected` is in words, and `got` is the value itself."""
    __tracebackhide__ = True
    if not holds:
        fail(reason, input=input, expected=expected, got=got, hint=hint)


def fail(
    reason: str,
    *,
    input: str = "",
    expected: str = "",
    got: object = _UNSET,
    hint: str = "",
    raised: BaseException | None = None,
    show_return: bool = True,
) -> NoReturn:
    """Fail the check, and show the answer's line that `raised` came from, or else its `return`."""
    __tracebackhide__ = True
    failure = Mismatch(reason, input, expected, "" if got is _UNSET else show(got), hint)
    failure.blames_return = show_return
    raise failure.with_traceback(None if raised is None else raised.__traceback__)


@contextmanager
def described(input: object) -> Iterator[None]:
    """Name the case of any failure in this block, also when the answer itself raises."""
    try:
        yield
    except BaseException as error:
        vars(error).setdefault(INPUT, str(input))
        raise


def same(got: Any, expected: Any) -> bool:
    """Whether both are the same plain data, in type as well as value."""
    if type(got) is not type(expected):
        return False
    if isinstance(expected, list | tuple):
        return len(got) == len(expected) and all(map(same, got, expected))
    if isinstance(expected, dict):
        return same(set(got), set(expected)) and all(same(got[k], expected[k]) for k in expected)
    if isinstance(expected, set | frozenset):
        return {(type(x), x) for x in got} == {(type(x), x) for x in expected}
    if dataclasses.is_dataclass(expected):
        names = [field.name for field in dataclasses.fields(expected)]
        return all(same(getattr(got, name), getattr(expected, name)) for name in names)
    return bool(got == expected)


def show(value: object) -> str:
    """A short repr that is the same on every run, even of an object whose repr is broken."""
    try:
        text = _plain_repr(value)
    except Exception:
        text = f"<{type(value).__name__}>"
    return cut(text, _SHOWN)


def _plain_repr(value: object) -> str:
    if isinstance(value, enum.Enum):
        return f"{type(value).__name__}.{value.name}"
    if isinstance(value, BaseException):  # its repr leaves out the status and code
        plain = str | int | float | None
        known = [
            f"{k}={v!r}" for k, v in vars(value).items() if isinstance(v, plain) and k[0] != "_"
        ]
        return f"{cut(repr(value), _SHOWN // 2)} with {', '.join(known)}" if known else repr(value)
    if type(value).__repr__ is object.__repr__:
        return f"<{type(value).__name__}>"
    return repr(value)
