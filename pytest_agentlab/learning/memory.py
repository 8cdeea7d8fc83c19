"""What is remembered between commands, in the course's `.agentlab/`. Losing it costs only time."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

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
    with suppress(OSError):
        folder.mkdir(exist_ok=True)
        (folder / ".gitignore").write_text("*\n")
        draft = folder / f"{name}.{os.getpid()}.tmp"
        draft.write_text(json.dumps(data))
        draft.replace(folder / f"{name}.json")
        return True
    return False
