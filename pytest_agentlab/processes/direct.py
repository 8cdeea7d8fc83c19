"""Starting a grader with the user's own rights, on the lab's own files."""

import locale
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.files import is_content
from pytest_agentlab.processes.channel import Channel
from pytest_agentlab.processes.children import SAME_EVERYWHERE, Child, can_fork, for_child

SERVER = f"{__package__}.server"  # by name, since importing it would import pytest


@dataclass(frozen=True)
class Direct:
    lab: Lab
    seed: int = 0
    hidden: bool = False
    many: bool = True  # whether more than one answer will come, so that a warm-up pays
    main: Callable[[Channel], None] | None = None  # for a fork that has the lab collected already

    def start(self, folder: Path, resources: ExitStack) -> Child:
        if can_fork() and is_same_everywhere():
            child = Child.fork(self.main or import_module(SERVER).main)
        else:
            child = Child.spawn(SERVER, os.environ | SAME_EVERYWHERE, str(self.lab.course))
        settings = {
            "lab": for_child(self.lab.folder.absolute()),
            "seed": self.seed,
            "hidden": self.hidden,
            "many": self.many,
            "scratch": for_child(folder),
            "shared": [],
            "confinement": None,
        }
        child.link.channel.send(settings)
        return child

    def fingerprint(self, folder: Path) -> object:
        return lab_fingerprint(self.lab)


def is_same_everywhere() -> bool:
    """Whether this process orders sets and reads files as a spawned grader would."""
    in_utf8 = locale.getpreferredencoding(False).lower() == "utf-8"
    return in_utf8 and not sys.flags.hash_randomization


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
