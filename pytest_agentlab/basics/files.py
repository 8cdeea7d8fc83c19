"""Small things about files that several layers need."""

import os
from fnmatch import fnmatch
from pathlib import Path

from pytest_agentlab.basics.errors import InputError

PACKAGE = Path(__file__).parents[1]
_STRAY = [".*", "__pycache__", "*.py[co]", "*.egg-info", "*~", "#*#", "*.bak", "*.orig", "*.rej"]
_STRAY += ["*.sw?", "*.env", "Thumbs.db", "desktop.ini", "__MACOSX", "node_modules"]


def is_content(path: Path) -> bool:
    """False for the files that editors and Python leave beside the real ones."""
    name = path.name
    leftover = name.endswith(("~", ".pyc", ".swp", ".tmp", ".bak")) or name.isdigit()
    return not leftover and not name.startswith((".", "#"))


def is_stray(path: Path) -> bool:
    """Whether a tool has left this file or folder, so that it is no part of a course."""
    names = {path.name, path.resolve().name} if path.is_symlink() else {path.name}
    matches = any(fnmatch(name, pattern) for name in names for pattern in _STRAY)
    return matches or (path / "pyvenv.cfg").exists()


def write_whole(path: Path, text: str) -> None:
    """Write so that, whenever we are killed, `path` has either its old content or the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        unfinished.write_bytes(text.encode(errors="replace"))
        os.replace(unfinished, path)
    except OSError as error:
        unfinished.unlink(missing_ok=True)
        advice = " Is it open elsewhere?" if isinstance(error, PermissionError) else ""
        raise InputError(f"cannot write {path}: {error.strerror}.{advice}") from None
