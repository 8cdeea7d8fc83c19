"""Replaces an attribute for a while. `unittest.mock` does too, but is slow to import."""

from collections.abc import Iterator
from contextlib import contextmanager

_MISSING = object()


@contextmanager
def swapped(owner: object, name: str, value: object) -> Iterator[None]:
    earlier = vars(owner).get(name, _MISSING)
    setattr(owner, name, value)
    try:
        yield
    finally:
        # If a test has put something else there in the meantime, that stays.
        if vars(owner).get(name) is value:
            if earlier is _MISSING:
                delattr(owner, name)
            else:
                setattr(owner, name, earlier)
