"""The isolation that this machine offers, and the command that starts Python inside it."""

import importlib.util
import os
import shutil
import site
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil

from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.files import PACKAGE
from pytest_agentlab.processes.channel import Channel
from pytest_agentlab.processes.children import Child
from pytest_agentlab.processes.confinement import confine

COURSE = "/agentlab"  # where the lab's files are, inside bubblewrap
DISK = 256 << 20
_SYSTEM = ("usr", "bin", "sbin", "lib", "lib32", "lib64", "nix/store")
_ETC = (
    *("alternatives", "group", "hosts", "ld.so.cache", "localtime", "mime.types", "nsswitch.conf"),
    *("os-release", "passwd", "pki/ca-trust", "pki/tls/certs", "ssl/certs"),
)
# Never a whole prefix: a virtual environment may be the course's own folder.
_PREFIX = ("bin", "lib", "lib64", "libexec", "pyvenv.cfg", "share/git-core", "share/zoneinfo")
_KEPT = ("LD_LIBRARY_PATH", "SYSTEMROOT", "PATHEXT", "COMSPEC", "AGENTLAB_WORKER")
_USERS = range(60600, 61100)  # which neither Debian nor systemd hands out


@dataclass(frozen=True)
class Isolation:
    bubblewrap: bool
    own_user: bool  # for those who start as root
    lack: str = ""  # why there is no bubblewrap

    def __str__(self) -> str:
        unlimited = ""
        if _is_root() and not self.own_user:
            unlimited = " Answers run as root, so their processes are not limited."
        if self.bubblewrap:
            hidden = "the solutions, the results or others' work"
            return f"bubblewrap. Answers have no network, and cannot see {hidden}.{unlimited}"
        if self.own_user:
            reach = "the network, and every file that is open to all users"
            return f"an unprivileged user only, as {self.lack}. Answers can reach {reach}."
        return (
            f"limits only, as {self.lack}. Answers can reach the network and your files.{unlimited}"
        )

    def command(self, course: Path, private: Iterable[Path] = ()) -> list[str]:
        """Starts Python. Bubblewrap shows `course` at COURSE, and none of the `private` paths."""
        python = [sys.executable, "-B", "-P"]
        if not self.bubblewrap:
            return python
        command = [shutil.which("bwrap") or "bwrap", "--as-pid-1", "--new-session"]
        command += [f"--unshare-{kind}" for kind in ("pid", "net", "ipc", "uts", "cgroup-try")]
        command += ["--cap-drop", "ALL"]
        if self.own_user:  # the server gives these up with root
            command += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
        else:
            command += ["--unshare-user", *_if_known("--disable-userns")]
        command += ["--proc", "/proc", "--dev", "/dev", "--mqueue", "/dev/mqueue"]
        for folder in ("/tmp", "/dev/shm"):
            command += ["--perms", "1777", *_if_known("--size", str(DISK)), "--tmpfs", folder]
        command += [*_mounts(private), "--ro-bind", str(course), COURSE, "--chdir", "/"]
        return [*command, "--remount-ro", "/dev", "--remount-ro", "/", "--", *python]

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
    users = (True, False) if _is_root() else (False,)
    lack = "bubblewrap is not installed" if sys.platform == "linux" else "this is not Linux"
    for own_user in users if shutil.which("bwrap") else ():
        if (failure := _failure(Isolation(True, own_user))) is None:
            return Isolation(True, own_user)
        lack = f"bubblewrap does not work here ({failure})"
    return Isolation(False, _is_root() and _failure(Isolation(False, True)) is None, lack)


def environment(home: str) -> dict[str, str]:
    """All that an answer inherits of ours."""
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ.get("PATH", os.defpath)])
    return {
        **{name: os.environ[name] for name in _KEPT if name in os.environ},
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), home),
        **dict.fromkeys(("USER", "LOGNAME"), "student"),
        "PATH": path,
        "LANG": "C.UTF-8",
        "PYTHONHASHSEED": "0",
        "PYTHONPATH": os.pathsep.join(_extra_paths()),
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
                link.channel.send({"user": user})
                works = link.channel.receive(60)
            child.end()
            return None if works else link.last_words()[:200] or "it does not answer"


def main(channel: Channel) -> None:
    """The other side of `_failure`."""
    confine((channel.receive() or {})["user"], {})
    for name in ("statistics", "pytest", "hypothesis", "pytest_agentlab"):
        if not (spec := importlib.util.find_spec(name)):
            raise ImportError(f"the module {name} is out of reach")
        Path(spec.origin or "").open().close()
    channel.send({"works": True})


def _if_known(option: str, *values: str) -> list[str]:
    return [option, *values] if option in _options() else []


@cache
def _options() -> list[str]:
    with suppress(OSError):
        return subprocess.run(["bwrap", "--help"], capture_output=True, text=True).stdout.split()
    return []


def _extra_paths() -> list[str]:
    """Where packages are installed outside Python's own folders. A course is no such place."""
    paths = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    paths += [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    folders = [os.path.abspath(path) for path in paths if path]
    return [path for path in folders if not os.path.isdir(os.path.join(path, "labs"))]


def _mounts(private: Iterable[Path]) -> list[str]:
    """The system, Python and this package, read-only, with holes where private paths lie."""
    hidden = {path.resolve() for path in (*private, Path(tempfile.gettempdir()))}
    prefixes = {sys.prefix, sys.exec_prefix, sys.base_prefix, sys.base_exec_prefix}
    wanted = [Path("/", name) for name in _SYSTEM] + [Path("/etc", name) for name in _ETC]
    wanted += [Path(prefix, name) for prefix in prefixes for name in _PREFIX]
    wanted += [PACKAGE, *map(Path, _extra_paths())]
    wanted = [path for path in wanted if path.exists() and path.resolve() not in hidden]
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
