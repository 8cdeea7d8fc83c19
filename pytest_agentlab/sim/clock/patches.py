"""Puts the stand-ins in place, also where a module has imported the real thing by name."""

import ctypes
import gc
import sys
from types import FunctionType, ModuleType
from typing import Any

from pytest_agentlab.sim.clock import faketime, forks, loops, rivals, threads, waits
from pytest_agentlab.sim.clock.callers import TOOLS

_Place = tuple[Any, str]
_LEFT_ALONE = (TOOLS | sys.stdlib_module_names | {"pytest_agentlab"}) - {"sched"}

_PATCHES = (*faketime.PATCHES, *threads.PATCHES, *waits.PATCHES, *loops.PATCHES, *rivals.PATCHES)

# Tells the interpreter to forget what it has cached about a class.
_type_modified = ctypes.pythonapi.PyType_Modified
_type_modified.argtypes, _type_modified.restype = [ctypes.py_object], None

# `setattr` refuses a built-in class, so its methods are replaced in the dict behind `vars(cls)`.
_METHODS = [
    (cls, gc.get_referents(vars(cls))[0], name, vars(cls)[name], fake)
    for cls, name, fake in faketime.METHODS
]

_searched: dict[str, tuple[tuple[int, int], list[_Place]]] = {}
"""For each module: its id and size when it was last searched, and what was found in it."""
_undo: list[tuple[Any, str, Any, Any]] = []


def apply() -> None:
    found = _search_modules()
    for owner, name, fake in _PATCHES:
        _replace(owner, name, fake)
    for owner, name, wrap in forks.WRAPPERS:
        _replace(owner, name, wrap(getattr(owner, name)))
    for owner, name in found:
        real = getattr(owner, name, None)
        if (fake := _swapped(real, name)) is not None:
            _replace(owner, name, fake)
    for cls, methods, name, _, fake in _METHODS:
        methods[name] = fake
        _type_modified(cls)


def undo() -> None:
    for cls, methods, name, real, _ in _METHODS:
        methods[name] = real
        _type_modified(cls)
    while _undo:
        owner, name, real, fake = _undo.pop()
        # If the test has put something else there in the meantime, that stays.
        if getattr(owner, name, None) is fake:
            setattr(owner, name, real)


def _replace(owner: Any, name: str, fake: Any) -> None:
    _undo.append((owner, name, getattr(owner, name), fake))
    setattr(owner, name, fake)


def _search_modules() -> list[_Place]:
    found = []
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] in _LEFT_ALONE or not issubclass(type(module), ModuleType):
            continue
        # `vars(module)` would make a lazy module load itself.
        names = object.__getattribute__(module, "__dict__")
        version = (id(module), len(names))
        if name not in _searched or _searched[name][0] != version or name == "__main__":
            _searched[name] = (version, _search(module, names))
        found += _searched[name][1]
    return found


def _search(module: ModuleType, names: dict[str, Any]) -> list[_Place]:
    found: list[_Place] = [
        (module, name) for name, value in list(names.items()) if id(value) in faketime.STAND_INS
    ]
    if "site-packages" in str(names.get("__file__")):
        return found
    # The user's own code is also searched for defaults, as in `def retry(sleep=time.sleep)`.
    values = list(names.values())
    for value in list(values):
        if issubclass(type(value), type) and vars(value).get("__module__") == names.get("__name__"):
            values += vars(value).values()
    for value in values:
        if type(value) is FunctionType:
            for name in ("__defaults__", "__kwdefaults__"):
                if _swapped(getattr(value, name), name):
                    found.append((value, name))
    return found


def _swapped(value: Any, name: str) -> Any:
    """The stand-in for a value or for a function's defaults, or None if it needs none."""
    fakes = faketime.STAND_INS
    if name == "__defaults__" and value and any(id(item) in fakes for item in value):
        return tuple(fakes.get(id(item), item) for item in value)
    if name == "__kwdefaults__" and value and any(id(item) in fakes for item in value.values()):
        return {key: fakes.get(id(item), item) for key, item in value.items()}
    return fakes.get(id(value))
