"""Small things about files that several layers need."""

import os
from pathlib import Path

from pytest_agentlab.basics.errors import InputError

PACKAGE = Path(__file__).parents[1]


def is_content(path: Path) -> bool:
    """False for the files that editors and Python leave beside the real ones."""
    name = path.name
    leftover = name.endswith(("~", ".pyc", ".swp", ".tmp", ".bak")) or name.isdigit()
    return not leftover and not name.startswith((".", "#"))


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
