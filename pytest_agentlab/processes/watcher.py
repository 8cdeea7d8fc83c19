"""Watching one worker from outside: waiting for it within its limits, and ending it."""

import os
import re
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.errors import GraderLost
from pytest_agentlab.basics.results import STATUSES
from pytest_agentlab.grading.checks import Check
from pytest_agentlab.grading.verdicts import Verdict
from pytest_agentlab.processes.budget import MEMORY, Budget
from pytest_agentlab.processes.channel import Message
from pytest_agentlab.processes.children import Link
from pytest_agentlab.processes.lost import (
    DRAWING,
    IMPORT,
    STATEMENT,
    Cause,
    Lost,
    exited,
    timed_out,
)

OUTPUT = 100 << 20  # bytes that one check may print
_POLL = 0.05
_ACCESS_VIOLATION = 0xC0000005  # the exit code of a segmentation fault on Windows


class WatchedWorker:
    def __init__(
        self, link: Link, pid: int, ended: Callable[[], int | None], *, has_examples: bool
    ) -> None:
        """`ended` waits until nothing is left of the worker, and returns its exit code."""
        self._link, self._process, self._ended = link, psutil.Process(pid), ended
        self._has_examples = has_examples
        self._memory = self._process.memory_info().rss + MEMORY
        self._answer = Answer("", "", "")
        self._busy = self._over = False
        self._code: int | None = None
        self.printed = ""  # during the last request

    def load(self, answer: Answer, skip: list[int]) -> tuple[list[str], list[str]]:
        """Returns the notes and the reasons for review."""
        self._answer, loading = answer, None
        try:
            message = self.ask({"answer": vars(answer), "skip": skip}, IMPORT)
            while "statement" in message:
                loading = message
                message = self._wait(STATEMENT)
            if not all(isinstance(message.get(key), list) for key in ("notes", "review")):
                raise self._lose("forged")
        except Lost as lost:
            if loading and type(loading.get("line")) is type(loading["statement"]) is int:
                lost.statement = loading["statement"]
                if not (lost.line and answer.is_in_module(lost.line)):
                    lost.line = loading["line"]
            raise
        self._link.printed(0)
        return message["notes"], message["review"]

    def run(self, check: Check, *, shrink: bool) -> Verdict:
        if check.is_property and not self._has_examples:
            self.ask({"draw": check.id}, DRAWING)  # our work, so not on the answer's budget
        verdict = _verdict_in(self.ask({"run": check.id, "shrink": shrink}, check.timeout), check)
        if verdict is None:
            raise self._lose("forged")
        return verdict

    def ask(self, request: Message, seconds: float) -> Message:
        """The worker's reply. Raises `Lost` if it cannot give one within its limits."""
        self._busy = True
        with suppress(OSError):  # a dead worker shows in the wait
            self._link.channel.send(request | {"seconds": seconds})
        reply = self._wait(seconds)
        self._busy = False
        if "statement" not in reply:
            self.printed = self._link.printed(20_000)
        return reply

    def end(self) -> None:
        if not (self._busy or self._over):
            with suppress(Lost):
                self.ask({"tear_down": True}, STATEMENT)
        self._kill()

    def _wait(self, seconds: float) -> Message:
        budget = None
        while True:
            try:
                message = self._link.channel.receive(_POLL)
            except EOFError:
                raise self._lose("died") from None
            except ValueError:
                raise self._lose("forged") from None
            if os.fstat(self._link.output.fileno()).st_size > OUTPUT:
                raise self._lose("output")
            if message is not None:
                return message
            if budget is None:  # most checks are over before there is anything to measure
                budget = Budget(self._process, seconds, self._memory)
            elif spent := budget.exceeded():
                # An import inside a function happens once, and is no reason to fail a check.
                may_import = spent == "time" and seconds < IMPORT
                if may_import and "<frozen importlib" in self._stack(ask=True):
                    return self._wait(IMPORT)
                raise self._lose(spent, seconds)

    def _lose(self, cause: Cause, seconds: float = 0) -> Lost:
        line = self._line_in(self._stack(ask=cause != "died"))
        self.printed = self._link.printed(20_000)
        self._kill()
        if cause == "died" and self._code is None:
            raise GraderLost("its process was killed")
        message = {
            "time": timed_out(seconds),
            "memory": "Your code used too much memory, and was stopped.",
            "output": f"Your code printed too much output (over {OUTPUT >> 20} MB).",
            "forged": "The answer wrote to the grader's own connection.",
            "died": _death(self._code or 0),
        }[cause]
        return Lost(message, cause, line)

    def _kill(self) -> None:
        if not self._over:
            self._over = True
            if sys.platform == "linux":  # elsewhere its children can only be found while it lives
                with suppress(psutil.Error):
                    self._process.kill()
            self._code = self._ended()
            self._link.close()

    def _stack(self, ask: bool) -> str:
        """What faulthandler has written: on a crash, or now, if we `ask`."""
        file = self._link.stack
        if ask and sys.platform != "win32":
            with suppress(psutil.Error):
                file.truncate(file.seek(0))
                self._process.send_signal(signal.SIGUSR1)
                size = 0
                for _ in range(100):  # until it has stopped growing
                    time.sleep(0.01)
                    before, size = size, os.fstat(file.fileno()).st_size
                    if size and size == before:
                        break
        file.seek(0)
        text = (file.read(1 << 22) or b"").decode(errors="replace").replace("\r\n", "\n")
        if sys.platform == "win32" and not ask and "fatal" not in text.lower():
            return ""  # these are old reports of slowness, and not of a crash
        return text.rpartition("Timeout (")[2]  # of Windows's reports, the last

    def _line_in(self, stack: str) -> int | None:
        """The answer's innermost line. The main thread, which runs the check, is listed last."""
        offsets = {
            path.encode("ascii", "backslashreplace").decode(): offset
            for path, offset in self._answer.offsets.items()
        }
        for thread in reversed(stack.split("\n\n")):
            for path, line in re.findall(r'File "(.*)", line (\d+)', thread):
                if path in offsets:
                    return offsets[path] + int(line)
        return None


def _verdict_in(message: Message, check: Check) -> Verdict | None:
    """None if the message is not one that our own worker would send."""
    shape = {name: type(value) for name, value in vars(Verdict("passed")).items()}
    shape["line"] = int if message.get("line") else type(None)
    if message.pop("check", None) != check.id or message.get("status") not in STATUSES:
        return None
    if {name: type(value) for name, value in message.items()} != shape:
        return None
    return Verdict(**message)


def _death(code: int) -> str:
    if code == _ACCESS_VIOLATION:
        code = -signal.SIGSEGV
    number = -code if code < 0 else code - 128  # a keeper reports a signal as a shell does
    with suppress(ValueError):
        name = signal.Signals(number).name
        if name == "SIGSEGV":
            return "Your code crashed Python with a segmentation fault (SIGSEGV)."
        return f"Your code's process was killed by a signal ({name})."
    return exited(code)
