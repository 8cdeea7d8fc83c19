"""The supervisor's handle on one worker process: start it, wait for it within limits, end it."""

import gc
import os
import re
import signal
import socket
import subprocess
import sys
import time
import traceback
from collections import deque
from contextlib import suppress
from itertools import islice
from pathlib import Path

from pytest_agentlab.processes import keeper, worker
from pytest_agentlab.processes.channel import Channel, Message

OUTPUT = 100 << 20  # bytes that one check may print
IMPORT = 10.0  # seconds that an import may take
_POLL = 0.05
_SPAWN = """\
import socket, sys
sys.path.append(sys.argv[1])
from pytest_agentlab.processes import keeper
keeper.detach()
if sys.platform == "win32":
    connection = socket.fromshare(sys.stdin.buffer.read())
else:
    connection = socket.socket(fileno=int(sys.argv[2]))
    connection.set_inheritable(False)
from pytest_agentlab.processes import worker
worker.serve_spawned(connection)
"""


class Lost(Exception):
    """The worker hung, died or went over a limit, and has been ended."""

    def __init__(self, cause: str, line: int | None, *, timed_out: bool, forged: bool) -> None:
        super().__init__(cause)
        self.line, self.timed_out, self.forged = line, timed_out, forged


def can_fork() -> bool:
    """Forking is safe on Linux, in a process with one thread. AGENTLAB_WORKER=spawn says no."""
    if sys.platform != "linux" or os.environ.get("AGENTLAB_WORKER") == "spawn":
        return False
    try:
        return len(os.listdir("/proc/self/task")) == 1
    except OSError:
        return False


class Worker:
    def __init__(self, job: worker.Job) -> None:
        self._answer, self._scratch = job.answer, job.scratch
        self._popen: subprocess.Popen[bytes] | None = None
        self._code: int | None = None
        self.forked = can_fork()
        self.going_on = False  # whether it went on working after the message that `wait` returned
        self._unread: deque[Message] = deque()  # from the quiet channel
        self._latest: Message | str | None = None  # what came after those, or why nothing will
        job.scratch.root.mkdir(exist_ok=True)
        job.scratch.stack.write_bytes(b"")
        self._output = job.scratch.output.open("a+b", buffering=0)
        (ours, theirs), (quiet, their_quiet) = socket.socketpair(), socket.socketpair()
        self._channel, self._quiet = Channel(ours), Channel(quiet)
        with theirs, their_quiet:
            self._child = (
                self._fork(job, theirs, their_quiet) if self.forked else self._spawn(job, theirs)
            )
        self.pid = self._child  # until the worker, which may be below a keeper, tells its own

    def _fork(self, job: worker.Job, theirs: socket.socket, quiet: socket.socket) -> int:
        if child := os.fork():
            return child
        try:
            gc.freeze()  # or a collection would copy every page of the parent
            self._hang_up()
            keeper.detach()
            worker.serve(job, Channel(theirs), Channel(quiet))
        except BaseException:
            os.write(self._output.fileno(), traceback.format_exc().encode(errors="replace"))
        finally:
            os._exit(0)

    def _spawn(self, job: worker.Job, theirs: socket.socket) -> int:
        home = str(Path(__file__).parents[2])
        self._popen = subprocess.Popen(
            [sys.executable, "-P", "-c", _SPAWN, home, str(theirs.fileno())],
            stdin=subprocess.PIPE,
            stdout=self._output,
            stderr=self._output,
            pass_fds=[] if sys.platform == "win32" else [theirs.fileno()],
        )
        assert self._popen.stdin
        with self._popen.stdin as pipe:
            if sys.platform == "win32":
                pipe.write(theirs.share(self._popen.pid))
        suite = {
            "lab": str(job.suite.lab.folder),
            "seed": job.suite.seed,
            "hidden": job.suite.hidden,
        }
        rest = {"answer": vars(job.answer), "scratch": str(job.scratch.root), "skip": job.skip}
        self.send(suite | rest)
        return self._popen.pid

    def send(self, message: Message) -> None:
        with suppress(OSError):  # a dead worker shows in the next `wait`
            self._channel.send(message)

    def wait(self, seconds: float) -> Message:
        """The worker's next message. Raises `Lost` if it cannot give one within its limits."""
        budget = None
        while True:
            if not self._unread and self._latest is None:
                self._listen()
            self.going_on = bool(self._unread)
            if self.going_on:
                return self._unread.popleft()
            latest, self._latest = self._latest, None
            if isinstance(latest, str):
                raise self.lose(latest)
            if os.fstat(self._output.fileno()).st_size > OUTPUT:
                raise self.lose("output")
            if latest is not None:
                return latest
            if budget is None:  # most checks are over before there is anything to measure
                from pytest_agentlab.processes.budget import Budget

                budget = Budget(self.pid, seconds)
            elif spent := budget.exceeded():
                # An import inside a function happens once, and is no reason to fail a check.
                may_import = spent == "time" and seconds < IMPORT
                if may_import and "<frozen importlib" in self._stack(ask=True):
                    return self.wait(IMPORT)
                raise self.lose(spent, seconds)

    def _listen(self) -> None:
        """Sleep until the worker needs us, or it is time to measure. Each waking slows it down."""
        try:
            try:
                self._latest = self._channel.receive(_POLL)
            except EOFError:
                self._latest = "died"
            with suppress(EOFError):
                self._unread += islice(iter(lambda: self._quiet.receive(0), None), 10_000)
        except ValueError:
            self._latest = "forged"

    def _hang_up(self) -> None:
        self._channel.socket.close()
        self._quiet.socket.close()

    def lose(self, why: str, seconds: float = 0) -> Lost:
        line = self._line_in(self._stack(ask=why != "died"))
        self.end(grace=why == "died")
        cause = {
            "time": f"Your code timed out: it was still stuck here after {seconds:g} s.",
            "memory": "Your code used too much memory, and was stopped.",
            "output": f"Your code printed too much output (over {OUTPUT >> 20} MB).",
            "forged": "The answer wrote to the grader's own connection.",
            "died": _death(self._code),
        }[why]
        return Lost(cause, line, timed_out=why == "time", forged=why == "forged")

    def printed(self, limit: int) -> str:
        """The end of what was printed since the last call."""
        size = os.fstat(self._output.fileno()).st_size
        if not size:
            return ""
        self._output.seek(max(0, size - limit))
        text = (self._output.read(limit) or b"").decode(errors="replace")
        self._output.truncate(0)
        return f"...{text}" if size > limit else text

    def _stack(self, ask: bool) -> str:
        """What faulthandler has written: on a crash, or now, if we `ask`."""
        ask, stack = ask and sys.platform != "win32", ""
        with suppress(OSError):
            if ask:
                os.truncate(self._scratch.stack, 0)
                os.kill(self.pid, signal.SIGUSR1)
            for _ in range(100 if ask else 1):
                time.sleep(0.01 * ask)
                with self._scratch.stack.open(errors="replace") as file:
                    before, stack = stack, file.read(1 << 20)
                if stack and stack == before:
                    break
        return stack

    def _line_in(self, stack: str) -> int | None:
        """The answer's innermost line. The main thread, which runs the check, is listed last."""
        path = self._answer.path.encode("ascii", "backslashreplace").decode()
        for thread in reversed(stack.split("\n\n")):
            if found := re.search(rf'File "{re.escape(path)}", line (\d+)', thread):
                return int(found[1])
        return None

    def end(self, *, grace: bool = False) -> None:
        """Kill the worker and everything it started. `grace` lets it die of its own cause."""
        if self._code is not None:
            return
        for _ in range(100 * grace):
            if self._reap(block=False):
                break
            time.sleep(0.002)
        if sys.platform == "linux":
            if self._code is None:
                os.kill(self._child, signal.SIGTERM)
                os.kill(self._child, signal.SIGCONT)
        else:
            _kill_tree(self._child)
        self._reap(block=True)
        if sys.platform != "win32" and self.pid != self._child:
            with suppress(OSError):  # in case the answer killed its keeper
                os.killpg(self.pid, signal.SIGKILL)
        self._hang_up()

    def close(self) -> None:
        self.end()
        self._output.close()

    def _reap(self, *, block: bool) -> bool:
        if self._code is None and self._popen:
            self._code = self._popen.wait() if block else self._popen.poll()
        elif self._code is None:
            pid, status = os.waitpid(self._child, 0 if block else os.WNOHANG)
            self._code = os.waitstatus_to_exitcode(status) if pid else None
        return self._code is not None


def _kill_tree(pid: int) -> None:
    import psutil

    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in [*root.children(recursive=True), root]:
            with suppress(psutil.Error):
                process.kill()
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)


def _death(code: int | None) -> str:
    number = -code if code and code < 0 else (code or 0) - 128
    with suppress(ValueError):
        name = signal.Signals(number).name
        if name == "SIGSEGV":
            return "Your code crashed Python with a segmentation fault (SIGSEGV)."
        return f"Your code's process was killed by a signal ({name})."
    return f"Your code ended its process with exit code {code}, as os._exit() does."
