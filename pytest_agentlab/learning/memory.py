"""What is remembered between commands, in the course's `.agentlab/`. Losing it costs only time."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.files import write_whole

FOLDER = ".agentlab"


def recall(course: Path, name: str) -> dict[str, Any]:
    try:
        data = json.loads((course / FOLDER / f"{name}.json").read_bytes())
    except (OSError, ValueError):
        return {}
    return data if isinstance(data, dict) else {}


def remember(course: Path, name: str, data: dict[str, Any]) -> bool:
    """False where the course cannot be written to."""
    folder = course / FOLDER
    with suppress(OSError, InputError):
        write_whole(folder / ".gitignore", "*\n")
        write_whole(folder / f"{name}.json", json.dumps(data))
        return True
    return False
