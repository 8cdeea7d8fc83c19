"""What a crash would leave on disk, at every point of one run.

A killed process runs no `finally` and flushes no buffer, so raising an exception is a poor model of
it. Instead the code runs undisturbed, and the folder is copied as it stands around each file call.
"""

import errno
import io
import os
import sys
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any, Self

_MODULES = frozenset({"posix", "nt", "io", "_io"})
_NO_EFFECT = frozenset(
    {"fspath", "_path_normpath", "_path_splitroot_ex", "stat", "lstat", "getpid", "text_encoding"}
)
_MAY_WRITE = frozenset(
    {"write", "writelines", "flush", "close", "__exit__", "seek", "truncate", "print"}
    | {"pwrite", "writev", "sendfile", "copy_file_range"}
)
_PIPES_ONLY = frozenset({"subprocess", "selectors"})
_recording: list["Crashes"] = []


@dataclass(frozen=True)
class Crash:
    """What is left when the process dies at one point."""

    where: str
    """Such as "after open()" or "halfway through a write"."""
    files: dict[str, bytes] = field(repr=False)
    """The content of each file, by its path in the folder, with forward slashes."""
    state: Any = None

    def restore(self, folder: str | os.PathLike[str]) -> Path:
        """Write the files into a new folder, for the code to restart in."""
        root = Path(folder)
        root.mkdir(parents=True)
        for name, content in self.files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
        return root


class Crashes:
    """Records each different `Crash` that could happen inside a `with` block, in order.

    `state` returns a copy of whatever else outlives a crash, such as a server's effects so far.
    Files and folders with a name in `ignore` are left out. During the block the folder counts as a
    file system of its own: renaming a file into it or out of it raises OSError, as between disks.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        *,
        state: Callable[[], Any] = lambda: None,
        ignore: Collection[str] = (),
    ) -> None:
        self._root = os.path.join(os.path.realpath(folder), "")
        self._state, self._ignore = state, ignore
        self.refused_renames = 0
        self._crashes: list[Crash] = []
        self._lock = threading.RLock()
        self._looking = False
        self._last_call = "at the start"

    def __enter__(self) -> Self:
        _install_audit_hook()
        self.mark("at the start")
        self._outer = sys.getprofile(), threading.getprofile()
        _recording.append(self)
        threading.setprofile(self._on_call)
        sys.setprofile(self._on_call)
        return self

    def __exit__(self, *_: object) -> None:
        # A profiler written in C cannot be put back from Python.
        sys.setprofile(self._outer[0] if callable(self._outer[0]) else None)
        threading.setprofile(self._outer[1])
        _recording.remove(self)
        self.mark("at the end")

    def __iter__(self) -> Iterator[Crash]:
        return iter(self._crashes)

    def __len__(self) -> int:
        return len(self._crashes)

    def mark(self, where: str) -> None:
        """Add a point that is not a file call, as in `mark("after the publish")`."""
        self._look(where, wrote=False)

    def _on_call(self, frame: FrameType, event: str, function: Any) -> None:
        if function is None or event == "return" or not _touches_files(function):
            return
        if self not in _recording or frame.f_globals.get("__name__") in _PIPES_ONLY:
            return
        if event == "c_call":
            # Not every change has a call of its own: a file also closes when it is dropped.
            self._look(self._last_call, wrote=False)
        else:
            name = function.__name__
            self._last_call = f"after {'close' if name == '__exit__' else name}()"
            self._look(self._last_call, wrote=name in _MAY_WRITE)

    def _look(self, where: str, *, wrote: bool) -> None:
        with self._lock:
            if self._looking:
                return
            self._looking = True
            try:
                self._add(Crash(where, dict(self._read(self._root)), self._state()), wrote)
            finally:
                self._looking = False

    def _add(self, crash: Crash, wrote: bool) -> None:
        last = self._crashes[-1] if self._crashes else None
        if last and (last.files, last.state) == (crash.files, crash.state):
            return
        if last and wrote:
            torn = {
                name: _tear(last.files.get(name, b""), new) for name, new in crash.files.items()
            }
            if torn not in (last.files, crash.files):
                self._crashes.append(Crash("halfway through a write", torn, last.state))
        self._crashes.append(crash)

    def _read(self, folder: str) -> Iterator[tuple[str, bytes]]:
        with suppress(FileNotFoundError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.name in self._ignore:
                    continue
                if entry.is_dir(follow_symlinks=False):
                    yield from self._read(entry.path)
                elif entry.is_file():
                    name = entry.path.removeprefix(self._root).replace(os.sep, "/")
                    with suppress(FileNotFoundError), open(entry.path, "rb", buffering=0) as file:
                        yield name, file.read()

    def _holds(self, path: Any) -> bool:
        folder = os.path.realpath(os.path.dirname(os.path.abspath(os.fsdecode(path))))
        return os.path.join(folder, "").startswith(self._root)


def _touches_files(function: Any) -> bool:
    if getattr(function, "__module__", None) in _MODULES:
        return function.__name__ not in _NO_EFFECT
    owner = getattr(function, "__self__", None)
    in_memory = isinstance(owner, io.StringIO | io.BytesIO)
    return function is print or (isinstance(owner, io.IOBase) and not in_memory)


def _tear(old: bytes, new: bytes) -> bytes:
    """The file when half of the write that turned `old` into `new` has happened."""
    if old.startswith(new):  # unchanged, or only truncated
        return new
    middle = (len(os.path.commonprefix([old, new])) + len(new)) // 2
    return new[:middle] + old[middle:]


@cache
def _install_audit_hook() -> None:
    sys.addaudithook(_refuse_moves_between_disks)


def _refuse_moves_between_disks(event: str, args: tuple[Any, ...]) -> None:
    if _recording and event in ("os.rename", "os.link"):
        source, target, *folder_descriptors = args
        crashes = _recording[-1]
        if max(folder_descriptors) < 0 and crashes._holds(source) != crashes._holds(target):
            crashes.refused_renames += 1
            paths = os.fspath(source), None, os.fspath(target)
            raise OSError(errno.EXDEV, os.strerror(errno.EXDEV), *paths)
