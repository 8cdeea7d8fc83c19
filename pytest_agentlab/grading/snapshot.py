"""The checks' cases, limits and classes, to put back what an answer changes while it loads."""

from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import Any


class Snapshot:
    """A collection may grow and a None may be filled in, since that is what caches do."""

    def __init__(self, modules: Iterable[ModuleType]) -> None:
        self._entries = [
            (owner, name, value, value.copy() if type(value) in (list, dict, set) else None)
            for module in modules
            for owner in with_classes(module)
            for name, value in vars(owner).items()
            if value is not None and name != "__builtins__"
        ]

    def restore(self) -> Iterator[str]:
        """Undo each change, and name what it was made to."""
        for owner, name, value, contents in self._entries:
            if vars(owner).get(name) is not value:
                setattr(owner, name, value)
                yield f"{owner.__name__}.{name}"
            if contents and _ids(contents) - _ids(value):
                value.clear()
                (value.extend if isinstance(value, list) else value.update)(contents)
                yield f"{owner.__name__}.{name}"


def with_classes(module: ModuleType) -> list[Any]:
    """The module, and the classes that it defines."""
    classes = [member for member in list(vars(module).values()) if isinstance(member, type)]
    return [module, *(each for each in classes if each.__module__ == module.__name__)]


def _ids(table: Any) -> set[int]:
    return set(map(id, [*table, *table.values()] if isinstance(table, dict) else table))
