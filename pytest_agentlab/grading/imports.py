"""Keeping labs' modules apart from each other, and from Python's own and the installed ones.

So two labs may each have a `cases.py`, and a learner's `random.py` hides nothing.
"""

import os
import sys
from importlib import machinery
from pathlib import Path
from types import ModuleType

_FOLDERS = ("labs", "solutions", "notebooks")


def modules_in(*places: Path) -> dict[str, ModuleType]:
    """The loaded modules that are one of these files, or lie in one of these folders."""
    starts = tuple(str(place) + os.sep for place in places)
    return {
        name: module
        for name, module in list(sys.modules.items())
        if f"{getattr(module, '__dict__', {}).get('__file__')}{os.sep}".startswith(starts)
    }


def is_installed(name: str, course: Path) -> bool:
    """Whether Python or an installed package has this top-level module."""
    if name in sys.stdlib_module_names:
        return True

    def is_of_course(entry: str) -> bool:
        path = Path(entry or ".").resolve()
        return path == course or any(path.is_relative_to(course / name) for name in _FOLDERS)

    course = course.resolve()
    spec = machinery.PathFinder.find_spec(name, [e for e in sys.path if not is_of_course(e)])
    return bool(spec and spec.origin)  # any folder would pass for a package without an origin


class _LabFinder(machinery.FileFinder):
    """Yields to what is installed, although pytest puts a lab's folder first on `sys.path`."""

    def find_spec(
        self, fullname: str, target: ModuleType | None = None
    ) -> machinery.ModuleSpec | None:
        spec = super().find_spec(fullname, target)
        if spec and "." not in fullname and is_installed(fullname, Path(self.path).parents[1]):
            return None
        return spec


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
        sys.path_importer_cache[str(folder)] = _LabFinder(
            str(folder),
            (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
            (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
            (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
        )
        sys.modules.update(self._shelved.get(folder, {}))
        self._current = folder
