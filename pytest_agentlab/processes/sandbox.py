"""Starting a grader in isolation, on a copy of the lab."""

import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import psutil

from pytest_agentlab.processes.bubblewrap import COURSE, DISK
from pytest_agentlab.processes.bundle import Bundle
from pytest_agentlab.processes.children import Child, for_child
from pytest_agentlab.processes.direct import SERVER
from pytest_agentlab.processes.isolation import Isolation, environment

PROCESSES = 256  # and threads
MEMORY = 4 << 30  # for each process, behind the supervisor's much lower limit for a check


@dataclass(frozen=True)
class Sandbox:
    bundle: Bundle
    isolation: Isolation
    private: Sequence[Path] = ()  # hidden even if they lie within the system's or Python's folders

    def start(self, folder: Path, resources: ExitStack) -> Child:
        user = resources.enter_context(self.isolation.user())
        bubblewrap = self.isolation.kind == "bubblewrap"
        course, home = folder / "course", folder / "home"
        self.bundle.write(course)
        home.mkdir()
        if user and not bubblewrap and sys.platform == "linux":
            os.chown(home, user, user)
            os.chown(folder, -1, user)
            folder.chmod(0o750)
        scratch = "/tmp" if bubblewrap else str(home)
        python = self.isolation.command(course, self.private)
        child = Child.spawn(SERVER, environment(scratch), str(folder), python)
        limits = {"NPROC": PROCESSES + _threads_of_ours(user), "DATA": MEMORY, "FSIZE": DISK}
        landlock = self.isolation.landlock(course, home, self.private)
        settings = {
            "lab": for_child(Path(COURSE if bubblewrap else course, "labs", self.bundle.lab)),
            "seed": self.bundle.seed,
            "hidden": True,
            "many": True,
            "scratch": for_child(scratch),
            "shared": ["/dev/shm", "/dev/mqueue"] if bubblewrap else [],
            "confinement": {"user": user, "limits": limits, "landlock": landlock},
        }
        child.link.channel.send(settings)
        return child

    def fingerprint(self, folder: Path) -> object:
        """Only without bubblewrap can an answer change the copy."""
        if self.isolation.kind == "bubblewrap":
            return None
        paths = sorted((folder / "course").rglob("*"))
        return [(path, path.lstat().st_ctime_ns) for path in paths]


def _threads_of_ours(user: int) -> int:
    """The limit on processes is per user, so what ours already runs has to be added to it."""
    if user or sys.platform != "linux":
        return 0
    found = (process.info for process in psutil.process_iter(["uids", "num_threads"]))
    return sum(p["num_threads"] or 0 for p in found if p["uids"] and p["uids"].real == os.getuid())
