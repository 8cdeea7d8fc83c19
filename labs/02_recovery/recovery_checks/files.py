"""What the tasks that write files have in common."""

import json
import os
import tempfile
from pathlib import Path

from pytest_agentlab import Plain

MISSING, BROKEN = object(), object()
LONG_AGO = 10**9  # a file's time, in 2001


def new_folder(parent):
    return Path(tempfile.mkdtemp(dir=parent))


def save(path, data):
    """Stands in for write_json_atomic, so that a mistake there costs nothing in other tasks."""
    Path(f"{path}.new").write_text(json.dumps(data), "utf-8")
    os.replace(f"{path}.new", path)


def content(path):
    return path.read_bytes() if path.is_file() else None


def parse(raw):
    """The JSON value in these bytes. It is MISSING for None, and BROKEN if it is not JSON."""
    try:
        return MISSING if raw is None else json.loads(raw.decode("utf-8"))
    except ValueError:
        return BROKEN


def shown(raw):
    if not raw:
        return Plain("no file" if raw is None else "an empty file")
    return raw.decode("utf-8", "replace")
