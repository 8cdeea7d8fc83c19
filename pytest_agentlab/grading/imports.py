"""Keeping labs' modules apart, so that two labs may each have a `cases.py` or a `test_it.py`."""

import os
import sys
from pathlib import Path
from types import ModuleType


def modules_in(*places: Path) -> dict[str, ModuleType]:
    """The loaded modules that are one of these files, or lie in one of these folders."""
    starts = tuple(str(place) + os.sep for place in places)
    return {
        name: module
        for name, module in list(sys.modules.items())
        if f"{getattr(module, '__dict__', {}).get('__file__')}{os.sep}".startswith(starts)
    }


class LabImports:
    """Only the lab that is being collected or graded can be imported from."""

    def __init__(self) -> None:
        self._current: Path | None = None
        self._shelved: dict[Path, dict[str, ModuleType]] = {}

    def switch_to(self, folder: Path) -> None:
        if folder == self._current:
            return
        if self._current:
            self._shelved[self._current] = modules_in(self._current)
            for name in self._shelved[self._current]:
                del sys.modules[name]
        others = set(map(str, self._shelved)) - {str(folder)}
        sys.path[:] = [path for path in sys.path if path not in others]
        if str(folder) not in sys.path:
            sys.path.append(str(folder))
        sys.modules.update(self._shelved.get(folder, {}))
        self._current = folder
