"""Starting a child process, and ending it together with all that it has started.

On Linux a small keeper stands between us and the child. It inherits whatever is detached below it,
and ends it all when the child ends or we hang up, even if we were killed. On Windows a job
object does the same.
"""

import ctypes
import importlib
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NoReturn

from pytest_agentlab.basics.files import PACKAGE
from pytest_agentlab.processes.channel import Channel

PYTHON = (sys.executable, "-P")
SET_DUMPABLE, SET_CHILD_SUBREAPER, SET_NO_NEW_PRIVS = 4, 36, 38
SAME_EVERYWHERE = {
    "PYTHONHASHSEED": "0",  # or the order of a set of strings would change from run to run
    "PYTHONUTF8": "1",
    # With NumPy's threads in it, a grader could not fork.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
_BOOTSTRAP = f"import sys; sys.path.append(sys.argv[2]); import {__name__} as c; c.bootstrap()"
_KEEPER_SECONDS = 10
if sys.platform == "linux":
    _LIBC = ctypes.CDLL(None)
elif sys.platform == "win32":
    from pytest_agentlab.processes import windows_job


class Link:
    """Our end of what a child is given: a socket, and files for its output and for its stack."""

    def __init__(self) -> None:
        self.output = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self.stack = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        ours, self.theirs = socket.socketpair()
        self.channel = Channel(ours)
        if sys.platform == "linux":
            ours.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)  # for `Channel.sender`
            os.fchmod(self.output.fileno(), 0o666)  # it has no name, but is opened as /dev/stdout

    @property
    def descriptors(self) -> list[int]:
        """The child's end, for `attach`."""
        return [self.theirs.fileno(), self.output.fileno(), self.stack.fileno()]

    def printed(self, limit: int) -> str:
        """The end of what the child has printed since the last call."""
        size = os.fstat(self.output.fileno()).st_size
        if not size:
            return ""
        self.output.seek(max(0, size - limit))
        text = (self.output.read(limit) or b"").decode(errors="replace")
        self.output.truncate(0)
        self.output.seek(0)
        return f"...{text}" if size > limit else text

    def last_words(self) -> str:
        """The last line of a child that has failed. Until it runs, its errors go to `stack`."""
        self.stack.seek(0)
        text = self.printed(2000) or (self.stack.read(2000) or b"").decode(errors="replace")
        return text.strip().rpartition("\n")[2]

    def close(self) -> None:
        for each in (self.channel.socket, self.theirs, self.output, self.stack):
            each.close()


def attach(connection: int, output: int, stack: int) -> Channel:
    """In a forked child: take up its end of a `Link`, as a spawned child finds it."""
    for given, standard in ((output, 1), (stack, 2)):
        os.dup2(given, standard)
        os.close(given)
    os.set_inheritable(connection, False)
    return Channel(socket.socket(fileno=connection))


def for_child(path: os.PathLike[str] | str) -> str:
    """A path as a child spells it. A child reads names as UTF-8, whatever our locale is."""
    return os.fsencode(path).decode(errors="surrogateescape")


def can_fork() -> bool:
    """Forking is safe on Linux, in a process with one thread. AGENTLAB_WORKER=spawn says no."""
    if sys.platform != "linux" or os.environ.get("AGENTLAB_WORKER") == "spawn":
        return False
    try:
        return len(os.listdir("/proc/self/task")) == 1
    except OSError:
        return False


class Child:
    def __init__(
        self, link: Link, pid: int, popen: subprocess.Popen[bytes] | None = None, job: int = 0
    ) -> None:
        self.link, self._pid, self._popen, self._job = link, pid, popen, job
        self._code: int | None = None
        link.theirs.close()

    @classmethod
    def fork(cls, main: Callable[[Channel], None]) -> "Child":
        """Run `main` in a copy of this process. Call it only if `can_fork()`."""
        link = Link()

        def start() -> None:
            os.setsid()
            channel = attach(*map(os.dup, link.descriptors))
            link.close()
            _start(channel, lambda: main)

        if (pid := os.fork()) == 0:
            exit_after(start)
        return cls(link, pid)

    @classmethod
    def spawn(
        cls, module: str, env: dict[str, str], cwd: str, python: Sequence[str] = PYTHON
    ) -> "Child":
        """Run `main` of `module` in a new interpreter, which the command `python` starts."""
        link, windows = Link(), sys.platform == "win32"
        if windows:
            # A virtual environment's python.exe only launches the real one, under another id.
            python = [getattr(sys, "_base_executable", sys.executable), *python[1:]]
            env = env | {"__PYVENV_LAUNCHER__": sys.executable}
        popen = subprocess.Popen(
            [*python, "-c", _BOOTSTRAP, module, str(PACKAGE.parent)],
            stdin=subprocess.PIPE if windows else link.theirs.fileno(),
            stdout=link.output,
            stderr=link.stack,
            env=env,
            cwd=cwd,
            start_new_session=True,  # Ctrl-C is ours to handle
        )
        if sys.platform == "win32":
            job = windows_job.enclose(popen.pid)
            assert popen.stdin
            with popen.stdin as pipe:
                pipe.write(link.theirs.share(popen.pid))
            link.channel.receive(60)  # our copy of the socket has to last until it has its own
            return cls(link, popen.pid, popen, job)
        return cls(link, popen.pid, popen)

    def hang_up(self) -> None:
        """Make the child end. Any thread may call this."""
        with suppress(OSError):
            self.link.channel.socket.shutdown(socket.SHUT_RDWR)
        if sys.platform != "linux" and self._code is None:
            kill_tree(self._pid)
        if sys.platform == "win32" and (job := self._job):
            self._job = 0
            windows_job.end(job)

    def end(self) -> int:
        """End the child and all that it has started, and return its exit code."""
        self.hang_up()
        deadline = time.monotonic() + _KEEPER_SECONDS
        while (code := self._exit_code()) is None:
            if time.monotonic() > deadline:  # the answer has stopped the keeper
                kill_tree(self._pid)
            time.sleep(0.001)
        return code

    def _exit_code(self) -> int | None:
        if self._code is None and self._popen:
            self._code = self._popen.poll()
        elif self._code is None and sys.platform != "win32":
            pid, status = os.waitpid(self._pid, os.WNOHANG)
            self._code = os.waitstatus_to_exitcode(status) if pid else None
        return self._code


def bootstrap() -> None:
    """Where every spawned child begins."""
    if sys.platform == "win32":
        channel = Channel(socket.fromshare(sys.stdin.buffer.read()))
        channel.send({})
    else:
        channel = Channel(socket.socket(fileno=os.dup(0)))
    exit_after(lambda: _start(channel, lambda: importlib.import_module(sys.argv[1]).main))


def _start(channel: Channel, find_main: Callable[[], Callable[[Channel], None]]) -> None:
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    if sys.platform == "linux":
        _keep(channel.socket)
    find_main()(channel)


def exit_after(work: Callable[[], None]) -> NoReturn:
    """End a child without waiting for the answer's threads, or returning to its parent's code."""
    try:
        work()
    except EOFError:  # the other end has hung up
        pass
    except BaseException:
        os.write(1, traceback.format_exc().encode(errors="replace"))
    finally:
        os._exit(0)


def prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        _LIBC.prctl(option, value, 0, 0, 0)


def _keep(connection: socket.socket) -> None:
    """Fork, and return in the child. This process stays behind as its keeper."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    prctl(SET_CHILD_SUBREAPER, 1)
    if (child := os.fork()) == 0:
        os.setsid()
        return
    prctl(SET_DUMPABLE, 0)  # no way in for an answer, by ptrace or through /proc

    def end_on_hang_up() -> None:
        poll = select.poll()
        poll.register(connection, select.POLLHUP)
        poll.poll()
        os.kill(child, signal.SIGKILL)

    threading.Thread(target=end_on_hang_up, daemon=True).start()
    code = outlive(child)
    os._exit(code if code >= 0 else 128 - code)


def outlive(child: int) -> int:
    """In a subreaper: wait for `child`, end all that it left behind, and return its exit code."""
    while (ended := os.wait())[0] != child:
        pass
    with suppress(ChildProcessError):  # raised once there is no child left
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                kill_tree(os.getpid())
                os.wait()
    return os.waitstatus_to_exitcode(ended[1])


def kill_tree(root: int) -> None:
    """Kill `root`, all below it, and the groups that they lead. The caller itself is spared."""
    import psutil

    family = []
    with suppress(psutil.Error):
        family = [*psutil.Process(root).children(recursive=True), psutil.Process(root)]
    for process in family:
        if process.pid != os.getpid():
            if sys.platform != "win32":
                with suppress(OSError):  # a group dies in one step, however fast it forks
                    os.killpg(process.pid, signal.SIGKILL)
            with suppress(psutil.Error):
                process.kill()
