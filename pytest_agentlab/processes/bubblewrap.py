"""The command that starts a program inside bubblewrap."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from pytest_agentlab.processes.reach import readable

COURSE = "/agentlab"  # where the lab's files are, inside
DISK = 256 << 20


def bubblewrap_command(course: Path, private: Iterable[Path], *, own_user: bool) -> list[str]:
    """It shows `course` at COURSE, and none of the `private` paths."""
    command = [shutil.which("bwrap") or "bwrap", "--as-pid-1", "--new-session"]
    command += [f"--unshare-{kind}" for kind in ("pid", "net", "ipc", "uts", "cgroup-try")]
    command += ["--cap-drop", "ALL"]
    if own_user:  # the server gives these up with root; its keeper must still be able to end it
        command += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID", "--cap-add", "CAP_KILL"]
    else:
        command += ["--unshare-user", *_if_known("--disable-userns")]
    command += ["--proc", "/proc", "--dev", "/dev", "--mqueue", "/dev/mqueue"]
    for folder in ("/tmp", "/dev/shm"):
        command += ["--perms", "1777", *_if_known("--size", str(DISK)), "--tmpfs", folder]
    command += [*_mounts(private), "--ro-bind", str(course), COURSE, "--chdir", "/"]
    return [*command, "--remount-ro", "/dev", "--remount-ro", "/", "--"]


def _if_known(option: str, *values: str) -> list[str]:
    return [option, *values] if option in _options() else []


@cache
def _options() -> list[str]:
    with suppress(OSError):
        return subprocess.run(["bwrap", "--help"], capture_output=True, text=True).stdout.split()
    return []


def _mounts(private: Iterable[Path]) -> list[str]:
    """The system, Python and this package, read-only, with holes where private paths lie."""
    wanted, hidden = readable(private)
    steps: dict[Path, list[str]] = {}
    for path in sorted({*wanted, *(path.resolve() for path in wanted)}):
        real = path.resolve()
        above = next((up for up in path.parents if up in steps), None)
        if above is None or steps[above][0] == "--tmpfs":
            steps[path] = ["--ro-bind", str(real)]
            for secret in (each for each in hidden if each.exists() and real in each.parents):
                cover = ["--tmpfs"] if secret.is_dir() else ["--ro-bind", os.devnull]
                steps[path / secret.relative_to(real)] = cover
    link = Path(sys.executable)
    while link.is_symlink():  # the way from a virtual environment to its Python
        link = Path(os.path.normpath(link.parent / link.readlink()))
        if not any(up in steps for up in (link, *link.parents)):
            steps[link] = ["--symlink", os.path.realpath(sys.executable)]
    for path in list(steps):  # or an answer could rename the folders that lead to a mount
        if path.is_relative_to("/tmp"):
            steps.setdefault(Path(*path.parts[:3]), ["--tmpfs"])
    # Left to itself, bubblewrap makes the folders above a mount for root alone.
    mounts = [
        word
        for path in sorted(steps)
        for word in ("--dir", str(path.parent), *steps[path], str(path))
    ]
    covers = [str(path) for path, step in steps.items() if step == ["--tmpfs"]]
    return mounts + [word for path in covers for word in ("--remount-ro", path)]
