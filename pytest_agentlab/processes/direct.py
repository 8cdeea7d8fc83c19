"""Starting a grader with the user's own rights, on the lab's own files."""

import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.files import is_content
from pytest_agentlab.processes.channel import Channel
from pytest_agentlab.processes.children import Child, can_fork

SERVER = f"{__package__}.server"  # by name, since importing it would import pytest


@dataclass(frozen=True)
class Direct:
    lab: Lab
    seed: int = 0
    hidden: bool = False
    many: bool = True  # whether more than one answer will come, so that a warm-up pays
    main: Callable[[Channel], None] | None = None  # for a fork that has the lab collected already

    def start(self, folder: Path, resources: ExitStack) -> Child:
        if can_fork():
            child = Child.fork(self.main or import_module(SERVER).main)
        else:
            # With NumPy's threads in it, the grader could not fork.
            one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
            child = Child.spawn(SERVER, os.environ | one_thread, str(self.lab.course))
        settings = {"lab": str(self.lab.folder), "seed": self.seed, "hidden": self.hidden}
        settings |= {"scratch": str(folder), "shared": [], "confinement": None, "many": self.many}
        child.link.channel.send(settings)
        return child

    def loaded(self, folder: Path) -> None:
        pass

    def fingerprint(self, folder: Path) -> object:
        return lab_fingerprint(self.lab)


def lab_fingerprint(lab: Lab) -> list[tuple[str, int, int]]:
    """Changes when any file of the lab does, except for the answer."""
    found = []
    for folder, subfolders, names in os.walk(lab.folder):
        subfolders[:] = [name for name in subfolders if not name.startswith((".", "__pycache__"))]
        for path in (Path(folder, name) for name in names):
            if path != lab.answer_path and is_content(path):
                with suppress(OSError):  # an editor's file may be gone already
                    status = path.stat()
                    found.append((str(path), status.st_mtime_ns, status.st_size))
    return sorted(found)
