"""Grading answers in the best isolation that this machine has."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import psutil

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.results import LabResult
from pytest_agentlab.basics.text import cut, printable
from pytest_agentlab.classroom.bundle import PACKAGE, Bundle
from pytest_agentlab.classroom.isolation import COURSE, DISK, Isolation, best_isolation, environment
from pytest_agentlab.reports.grades import Grade

PROCESSES = 256  # and threads
MEMORY = 4 << 30  # for each process, behind the supervisor's much lower limit for a check
# Seconds on the wall clock, far beyond what a busy machine needs.
_START, _TIDY = 600.0, 30.0
_SERVE = """\
import sys
sys.path.append(sys.argv[1])
from pytest_agentlab.classroom.server import main
main()
"""


def grade_submission(path: Path, lab: Lab, *, seed: int = 0, hidden: bool = True) -> Grade:
    """Find and grade the answer in a file, zip or folder. Only a broken lab is an `InputError`."""
    from pytest_agentlab.classroom.finder import find_answer

    with closing(Sandbox(Bundle.of(lab, seed, hidden), [lab.course, path])) as sandbox:
        try:
            answer = find_answer(path, lab)
        except InputError as error:
            return replace(sandbox.grade(None), refusal=str(error))
        return sandbox.grade(answer)


class _Lost(Exception):
    """The server died or hung."""


class Sandbox:
    """Grades one answer after another, replacing its server whenever that is lost or soiled."""

    def __init__(
        self, bundle: Bundle, private: Sequence[Path] = (), isolation: Isolation | None = None
    ) -> None:
        """`private` paths stay hidden even if they lie within the system's or Python's folders."""
        self._bundle, self._private = bundle, private
        self._isolation = isolation or best_isolation()
        self._server: subprocess.Popen[bytes] | None = None
        self._resources = ExitStack()
        self._aborted = False

    def grade(self, answer: Answer | None) -> Grade:
        """None gets the grade of a missing answer, which still lists every check."""
        cause = ""
        for _ in range(2):  # the first loss may have been the machine's doing
            if self._server is None:
                self._start()
            if answer is None:
                return Grade(self._blank, str(self._isolation), "Nothing was handed in.")
            try:
                return Grade(self._ask(answer), str(self._isolation))
            except _Lost as lost:
                cause = printable(str(lost))
                self.close()
        refusal = f"The grader was lost twice while it ran this answer: {cause}."
        return Grade(self._blank, str(self._isolation), refusal)

    def abort(self) -> None:
        """From another thread: make `grade` end at once, with an error."""
        self._aborted = True
        self._kill()

    def close(self) -> None:
        self._kill()
        self._server = None
        self._resources.close()

    def _start(self) -> None:
        isolation, enter = self._isolation, self._resources.enter_context
        stage = Path(enter(tempfile.TemporaryDirectory("", "agentlab-", None, True)))
        course, home, user = stage / "course", stage / "home", enter(isolation.user())
        self._bundle.write(course)
        home.mkdir()
        if user and not isolation.bubblewrap:
            os.chown(home, user, user)
            os.chown(stage, -1, user)
            stage.chmod(0o750)
        log = enter(tempfile.TemporaryFile())  # noqa: SIM115
        self._server = subprocess.Popen(
            [*isolation.command(course, self._private), "-c", _SERVE, str(PACKAGE.parent)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            cwd=stage,
            env=environment("/tmp" if isolation.bubblewrap else str(home)),
            start_new_session=True,
        )
        self._resources.callback(_release, self._server)
        lab = Path(COURSE if isolation.bubblewrap else course, "labs", self._bundle.lab)
        limits = {"NPROC": PROCESSES + _threads_of_ours(user), "DATA": MEMORY, "FSIZE": DISK}
        settings = {"lab": str(lab), "seed": self._bundle.seed, "user": user, "limits": limits}
        try:
            ready = self._exchange(settings, _START)
        except _Lost as lost:
            log.seek(0)
            cause = log.read().decode(errors="replace").strip().rpartition("\n")[2] or str(lost)
            ready = {"error": f"the grader did not start: {printable(cut(cause, 500))}"}
        if "error" in ready:
            self.close()
            raise InputError(ready["error"])
        self._blank = LabResult.from_json(ready["blank"])
        self._patience = 120 + 10 * ready["seconds"]
        if ready["forks"]:  # a spawned worker has to collect them again
            for path in (course / "solutions").rglob("*.py"):
                path.unlink()

    def _ask(self, answer: Answer) -> LabResult:
        reply = self._exchange(vars(answer), self._patience)
        if "result" not in reply:
            raise _Lost(reply.get("failure", "its process was killed"))
        try:
            reusable = self._exchange(None, _TIDY)["reusable"]
        except _Lost:
            reusable = False
        if not reusable:
            self.close()
        return LabResult.from_json(reply["result"])

    def _exchange(self, request: object, seconds: float) -> dict[str, Any]:
        server = self._server
        assert server and server.stdin and server.stdout
        if self._aborted:
            raise _Lost("it was interrupted")
        with _alarm(seconds, self._kill) as rung, suppress(OSError, ValueError):
            if request:
                server.stdin.write(json.dumps(request).encode() + b"\n")
                server.stdin.flush()
            reply: dict[str, Any] = json.loads(server.stdout.readline())
            return reply
        raise _Lost("it stopped responding" if rung.is_set() else "its process was killed")

    def _kill(self) -> None:
        if (server := self._server) and server.poll() is None:
            with suppress(psutil.Error):
                for process in psutil.Process(server.pid).children(recursive=True):
                    with suppress(psutil.Error):
                        process.kill()
            if not self._isolation.bubblewrap:  # which ends once its namespace is empty
                server.kill()


def _release(server: subprocess.Popen[bytes]) -> None:
    for pipe in (server.stdin, server.stdout):
        with suppress(OSError):
            assert pipe
            pipe.close()
    with suppress(subprocess.TimeoutExpired):
        server.wait(_TIDY)
    server.kill()
    server.wait()


@contextmanager
def _alarm(seconds: float, action: Callable[[], None]) -> Iterator[threading.Event]:
    rung = threading.Event()

    def ring() -> None:
        rung.set()
        action()

    timer = threading.Timer(seconds, ring)
    timer.daemon = True
    timer.start()
    try:
        yield rung
    finally:
        timer.cancel()


def _threads_of_ours(user: int) -> int:
    """The limit on processes is per user, so what ours already runs has to be added to it."""
    if user or sys.platform != "linux":
        return 0
    found = (process.info for process in psutil.process_iter(["uids", "num_threads"]))
    return sum(p["num_threads"] or 0 for p in found if p["uids"] and p["uids"].real == os.getuid())
