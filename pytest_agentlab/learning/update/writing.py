"""Making an update's changes: a backup first, and then all of them or none."""

import os
import shutil
import zipfile
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from pytest_agentlab.basics.errors import InputError

# Hidden and zipped, so that neither pytest nor class grading takes an old answer for the answer.
BACKUPS = ".agentlab-backups"


def apply(course: Path, changes: dict[str, bytes | None]) -> Path:
    """Returns the backup, which holds every file that was changed or removed."""
    before = {name: (course / name).read_bytes() for name in changes if (course / name).is_file()}
    backup = _back_up(course / BACKUPS, before)
    done = []
    try:
        for name, data in changes.items():
            done.append(name)
            _write(course / name, data)
    except BaseException as error:
        _undo(course, done, before, backup)
        if not isinstance(error, OSError):
            raise
        advice = " Is it open elsewhere?" if isinstance(error, PermissionError) else ""
        raise InputError(
            f"nothing was changed, since {done[-1]} cannot be written: {error.strerror}.{advice}"
        ) from None
    return backup


def _back_up(folder: Path, files: dict[str, bytes]) -> Path:
    folder.mkdir(exist_ok=True)
    (folder / ".gitignore").write_text("*\n")
    paths = (folder / f"{datetime.now():%Y-%m-%d}-{number}.zip" for number in count(1))
    backup = next(path for path in paths if not path.exists())
    with zipfile.ZipFile(backup, "x", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return backup


def _undo(course: Path, names: list[str], before: dict[str, bytes], backup: Path) -> None:
    try:
        for name in reversed(names):
            path = course / name
            if (path.read_bytes() if path.is_file() else None) != before.get(name):
                _write(path, before.get(name))
    except OSError as error:
        raise InputError(
            f"the update failed and could not be undone ({error.strerror}); "
            f"your files as they were are in {backup}"
        ) from None


def _write(path: Path, data: bytes | None) -> None:
    if data is None:
        path.unlink()
        # An empty folder would still be imported as a package.
        if [each.name for each in path.parent.iterdir()] == ["__pycache__"]:
            shutil.rmtree(path.parent / "__pycache__", ignore_errors=True)
        with suppress(OSError):
            os.removedirs(path.parent)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.part")
    try:
        unfinished.write_bytes(data)
        if path.exists():
            shutil.copymode(path, unfinished)
        os.replace(unfinished, path)
    finally:
        unfinished.unlink(missing_ok=True)
