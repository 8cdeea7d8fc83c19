"""Values that can be used as they are or awaited, so that one script serves both kinds of code."""

from collections.abc import Generator
from functools import cache
from typing import Any


class _Ready:
    """Awaiting it gives the step itself."""

    step: Any

    def __await__(self) -> Generator[Any, None, Any]:
        yield from ()
        return self.step


class _ReadyObject(_Ready):
    """Stands for a step whose type cannot be subclassed."""

    def __eq__(self, other: object) -> bool:
        return bool(self.step == other)

    __hash__ = object.__hash__

    def __bool__(self) -> bool:
        return bool(self.step)

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("step"), name)

    def __repr__(self) -> str:
        return repr(self.step)


@cache
def _ready_type(base: type) -> Any:
    # asyncio.gather keeps its arguments in a dict.
    hashed_as = object if base in (list, dict, tuple) else base
    return type(base.__name__, (base, _Ready), {"__hash__": hashed_as.__hash__})


def awaitable(step: Any) -> Any:
    """A value that equals the step if it is used as it is, and gives the step if awaited."""
    plain = type(step) in (str, bytes, int, float, tuple, list, dict)
    ready = _ready_type(type(step))(step) if plain else _ReadyObject()  # type: ignore[arg-type]
    ready.step = step
    return ready
