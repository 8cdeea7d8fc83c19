"""Judging a rule that says "nothing else changes", by comparing everything else."""

import dataclasses
import enum
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from pytest_agentlab.grading.expect import require, same, show

Place = tuple[Any, ...]  # the keys, indexes and attribute names that lead to a value


@contextmanager
def unchanged(
    watched: Any,
    reason: str = "Nothing else may change.",
    *,
    but: str | Iterable[str] = (),
    input: str = "",
    hint: str = "",
) -> Iterator[None]:
    """Fail if the block adds, removes or changes anything in `watched`, at any depth.

    `watched` is data, the Path of a folder or file, or a function that reads the data afresh.
    `but` names the places that may change, such as "subtasks/a/status" or "src/app.py".
    """
    __tracebackhide__ = True
    allowed = [but] if isinstance(but, str) else list(but)
    before = _snapshot(watched)
    yield
    after = _snapshot(watched)
    for place in before | after:
        name = "/".join(map(str, place))
        if any(f"{name}/".startswith(f"{prefix.rstrip('/')}/") for prefix in allowed):
            continue
        if place not in before:
            is_new_folder = isinstance(watched, Path) and isinstance(after[place], _Holder)
            if is_new_folder and any(prefix.startswith(f"{name}/") for prefix in allowed):
                continue
            change = "was added"
        elif place not in after:
            change = "was removed"
        elif before[place] is after[place] or same(after[place], before[place]):
            continue
        else:
            change = f"was {show(before[place])}, and is now {show(after[place])}"
        subject = f"`{name}`" if name else "It"
        require(False, f"{reason} {subject} {change}.", input=input, hint=hint)


@dataclasses.dataclass(frozen=True)
class _Holder:
    """Stands for a value that holds others, which have places of their own."""

    kind: str

    def __repr__(self) -> str:
        return f"a {self.kind}"


def _snapshot(watched: Any) -> dict[Place, Any]:
    if isinstance(watched, Path):
        return dict(_files(watched, ()))
    return dict(_values(watched() if callable(watched) else watched, (), ()))


def _files(path: Path, place: Place) -> Iterator[tuple[Place, Any]]:
    if place and path.is_symlink():
        yield place, f"a link to {path.readlink()}"
    elif path.is_file():
        yield place, path.read_bytes()
    elif path.is_dir():
        yield place, _Holder("folder")
        for child in sorted(path.iterdir()):
            # Even a git command that only reads may rewrite the files in .git.
            if child.name != ".git":
                yield from _files(child, (*place, child.name))


def _values(value: Any, place: Place, outer: tuple[int, ...]) -> Iterator[tuple[Place, Any]]:
    """`outer` has the ids of the values around this one, since data may hold itself."""
    parts = _parts(value)
    if parts is None:
        yield place, value.copy() if isinstance(value, set | bytearray) else value
        return
    yield place, _Holder(type(value).__name__)
    if id(value) not in outer:
        for key, part in parts:
            yield from _values(part, (*place, key), (*outer, id(value)))


def _parts(value: Any) -> Iterable[tuple[Any, Any]] | None:
    """What `value` holds, by key. None if it is compared as a whole."""
    if isinstance(value, Mapping):
        return value.items()
    if isinstance(value, list | tuple | deque):
        return enumerate(value)
    if callable(value) or isinstance(value, enum.Enum | ModuleType | str | int | float | set):
        return None
    if hasattr(value, "__dict__"):
        return dict(vars(value)).items()
    if dataclasses.is_dataclass(value):
        return [(field.name, getattr(value, field.name)) for field in dataclasses.fields(value)]
    return None
