"""The best isolation that this machine offers."""

import importlib.util
import os
import shutil
import socket
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal

import psutil

from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.processes.bubblewrap import bubblewrap_command
from pytest_agentlab.processes.channel import Channel, Message
from pytest_agentlab.processes.children import SAME_EVERYWHERE, Child, for_child
from pytest_agentlab.processes.confinement import confine
from pytest_agentlab.processes.reach import around, package_folders, readable

_KEPT = ("LD_LIBRARY_PATH", "SYSTEMROOT", "PATHEXT", "COMSPEC", "AGENTLAB_WORKER")
_USERS = range(60600, 61100)  # which neither Debian nor systemd hands out


@dataclass(frozen=True)
class Isolation:
    kind: Literal["bubblewrap", "Landlock", "none"]
    own_user: bool  # for those who start as root
    lack: str = ""  # why there is no better kind

    def __str__(self) -> str:
        hidden = "cannot see the solutions, the results or others' work"
        if self.kind == "bubblewrap":
            text = f"bubblewrap. Answers have no network, and {hidden}."
        elif self.kind == "Landlock":
            text = f"Landlock, as {self.lack}. Answers {hidden}."
        elif self.own_user:
            reach = "the network, and every file that is open to all users"
            text = f"an unprivileged user only, as {self.lack}. Answers can reach {reach}."
        else:
            text = f"limits only, as {self.lack}. Answers can reach the network and your files."
        if _is_root() and not self.own_user:
            text += " Answers run as root, so their processes are not limited."
        return text

    def command(self, course: Path, private: Iterable[Path] = ()) -> list[str]:
        """The command that starts Python."""
        python = [sys.executable, "-B", "-P"]
        if self.kind == "bubblewrap":
            return [*bubblewrap_command(course, private, own_user=self.own_user), *python]
        return python

    def landlock(self, course: Path, home: Path, private: Iterable[Path] = ()) -> Message | None:
        """The paths that the process allows itself, if it is to use Landlock."""
        if self.kind != "Landlock":
            return None
        wanted, hidden = readable(private)
        paths = around({path.resolve() for path in wanted}, hidden)
        return {"read": [*map(for_child, paths), for_child(course)], "write": for_child(home)}

    @contextmanager
    def user(self) -> Iterator[int]:
        """A user id that no account, process or other sandbox has; 0 for staying who we are."""
        if not self.own_user:
            yield 0
            return
        import pwd

        taken = {entry.pw_uid for entry in pwd.getpwall()}
        taken |= {p.info["uids"].real for p in psutil.process_iter(["uids"]) if p.info["uids"]}
        for user in (user for user in _USERS if user not in taken):
            with socket.socket(socket.AF_UNIX) as lock:
                try:
                    lock.bind(f"\0agentlab-user-{user}")  # the system frees this name when we end
                except OSError:
                    continue
                yield user
                return
        raise InputError("no user id is free for another sandbox; use fewer --jobs")


@cache
def best_isolation() -> Isolation:
    """Try each kind, since an installed bubblewrap may still be forbidden."""
    if sys.platform != "linux":
        return Isolation("none", own_user=False, lack="this is not Linux")
    lack = "bubblewrap is not installed"
    if shutil.which("bwrap"):
        found, failure = _try(Isolation("bubblewrap", _is_root()))
        if not failure:
            return found
        lack = f"bubblewrap does not work here ({failure})"
    found, failure = _try(Isolation("Landlock", _is_root(), lack))
    if not failure:
        return found
    return _try(Isolation("none", _is_root(), f"{lack}, and Landlock does not work ({failure})"))[0]


def _try(isolation: Isolation) -> tuple[Isolation, str | None]:
    """Root tries another user first, who may be unable to read Python's files."""
    if (failure := _failure(isolation)) and isolation.own_user:
        return _try(replace(isolation, own_user=False))
    return isolation, failure


def environment(home: str) -> dict[str, str]:
    """All that an answer inherits of ours."""
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ.get("PATH", os.defpath)])
    return {
        **{name: os.environ[name] for name in _KEPT if name in os.environ},
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), home),
        **dict.fromkeys(("USER", "LOGNAME"), "student"),
        "PATH": path,
        "LANG": "C.UTF-8",
        **SAME_EVERYWHERE,
        "PYTHONPATH": os.pathsep.join(package_folders()),
    }


def _is_root() -> bool:
    return sys.platform == "linux" and os.geteuid() == 0


def _failure(isolation: Isolation) -> str | None:
    """Why Python cannot run in `isolation` and read its own files, if it cannot."""
    with tempfile.TemporaryDirectory() as empty, isolation.user() as user:
        try:
            child = Child.spawn(__name__, environment(empty), empty, isolation.command(Path(empty)))
        except OSError as error:
            return type(error).__name__
        with closing(child.link) as link:
            works = None
            with suppress(OSError, EOFError):
                landlock = isolation.landlock(Path(empty), Path(empty))
                link.channel.send({"user": user, "limits": {}, "landlock": landlock})
                works = link.channel.receive(60)
            child.end()
            return None if works else link.last_words()[:200] or "it does not answer"


def main(channel: Channel) -> None:
    """The other side of `_failure`."""
    confine(**channel.receive() or {}, own_servers=False)
    for name in ("statistics", "pytest", "hypothesis", "pytest_agentlab"):
        if not (spec := importlib.util.find_spec(name)):
            raise ImportError(f"the module {name} is out of reach")
        Path(spec.origin or "").open().close()
    channel.send({"works": True})
