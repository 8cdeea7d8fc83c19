"""A warm grader in a process of its own, for callers that have threads: a kernel, or `watch`.

That process has one thread, so it can fork a worker for each answer. It ends with its caller.
"""

import hashlib
import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.results import LabResult


def python_command(module: str, function: str, *arguments: str) -> list[str]:
    """A command that calls one of our functions, whatever is in the current folder."""
    code = f"import sys; sys.path.append(sys.argv[1]); import {module} as m; "
    home = str(Path(__file__).parents[2])
    return [sys.executable, "-P", "-c", f"{code}m.{function}(*sys.argv[2:])", home, *arguments]


def fingerprint(lab: Lab) -> str:
    """Changes when any file of the lab does, but for the answer."""
    found = []
    for folder, subfolders, names in os.walk(lab.folder):
        subfolders[:] = [name for name in subfolders if not name.startswith((".", "__pycache__"))]
        for path in (Path(folder, name) for name in names):
            if path != lab.answer_path and is_content(path):
                with suppress(OSError):  # an editor's file may be gone already
                    found.append((str(path), path.stat().st_mtime_ns, path.stat().st_size))
    return hashlib.sha256(ascii(sorted(found)).encode()).hexdigest()


def is_content(path: Path) -> bool:
    """False for the files that editors and Python leave beside the real ones."""
    name = path.name
    leftover = name.endswith(("~", ".pyc", ".swp", ".tmp", ".bak")) or name.isdigit()
    return not leftover and not name.startswith((".", "#"))


class Server:
    """Grades answers to one lab. It starts again when the lab's checks have changed."""

    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self._process: subprocess.Popen[bytes] | None = None
        self._errors: IO[bytes] | None = None
        self._fingerprint = ""

    def warm_up(self) -> None:
        """Get ready for the first answer, without waiting for it to be done."""
        self._send({})

    def grade(self, answer: Answer, tasks: Collection[str] | None = None) -> LabResult:
        try:
            process = self._send({"answer": vars(answer), "tasks": tasks and list(tasks)})
            assert process.stdout
            reply = json.loads(process.stdout.readline() or "null") or {"error": self._last_words()}
        except BaseException:  # interrupted: the reply would be taken for the next one's
            self.close()
            raise
        if "error" in reply:
            self.close()
            raise InputError(reply["error"])
        return LabResult.from_json(reply)

    def close(self) -> None:
        process, self._process = self._process, None
        if process and self._errors:
            process.terminate()
            try:
                process.communicate(timeout=5)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
            self._errors.close()

    def _send(self, request: dict[str, Any]) -> subprocess.Popen[bytes]:
        current = fingerprint(self.lab)
        if (
            self._process is None
            or self._process.poll() is not None
            or current != self._fingerprint
        ):
            self.close()
            self._errors, self._fingerprint = tempfile.TemporaryFile(), current  # noqa: SIM115
            self._process = subprocess.Popen(
                python_command(__name__, "_serve", str(self.lab.folder)),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                cwd=self.lab.course,
                start_new_session=True,  # an interrupt is the caller's to handle
            )
        assert self._process.stdin
        with suppress(OSError):  # a dead server shows when its reply is read
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()
        return self._process

    def _last_words(self) -> str:
        assert self._errors
        self._errors.seek(0)
        last = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]
        return f"the grader of {self.lab.id} ended unexpectedly. {last}".strip()


def _serve(folder: str) -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a file of checks prints is no reply

    def reply(message: dict[str, Any]) -> None:
        with open(replies, "wb", closefd=False) as stream:
            stream.write(json.dumps(message).encode() + b"\n")

    def in_worker() -> None:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        for descriptor in (requests.fileno(), replies):
            os.dup2(0, descriptor, inheritable=False)

    from pytest_agentlab.processes.grader import open_grader

    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=in_worker)
    try:
        with open_grader(Lab(Path(folder))) as grader:
            for request in map(json.loads, requests):
                if not request:
                    grader.warm_up()
                    continue
                signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # to end the worker too
                result = grader.grade(Answer(**request["answer"]), request["tasks"], shrink=True)
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                reply(result.to_json())
    except InputError as error:
        reply({"error": str(error)})
