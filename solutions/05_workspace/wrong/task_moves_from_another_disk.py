"""Moves its draft in from the system's temporary folder, which makes a copy."""

import shutil

BREAKS = {"run_task": 6}
REPLACE = {
    'path.with_name(f"{path.name}.tmp")': 'Path(tempfile.gettempdir(), "draft")',
    "draft.replace(path)": "move(draft, path)",
}


def move(draft, path):
    shutil.move(draft, path)
