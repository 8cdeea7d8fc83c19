"""The worker in a browser: the ordinary one, in the page's only Python, under a time limit.

The page's script interrupts Python when a step is late. If that does not end the step, or Python
crashes, the page starts another Python and grades again, with that step listed as lost.
"""

import logging
import os
import shutil
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import NoReturn, Protocol, TypeVar

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.course import imported_names
from pytest_agentlab.browser.runtime import NeedsMachine
from pytest_agentlab.grading.checks import Check
from pytest_agentlab.grading.suite import Suite
from pytest_agentlab.grading.verdicts import Verdict
from pytest_agentlab.processes.channel import Message
from pytest_agentlab.processes.lost import (
    DRAWING,
    IMPORT,
    STATEMENT,
    Cause,
    Lost,
    exited,
    timed_out,
)
from pytest_agentlab.processes.worker import Worker
from pytest_agentlab.sim.clock.callers import package_of
from pytest_agentlab.sim.clock.freezer import real_monotonic
from pytest_agentlab.sim.stop import Stop

_SCRATCH = Path("/tmp/agentlab")
_QUICK_MACHINE = 0.0025  # seconds for the work in `_slowness`, in a native Python
_LEAST_SLOWNESS = 2
_T = TypeVar("_T")


class Page(Protocol):
    """What `page/python.js` offers."""

    def begin(self, step: str, seconds: float) -> None:
        """Send SIGINT again and again once `seconds` have passed, until the next step begins."""

    def printed(self) -> str:
        """The end of the output since the last call."""


class PageWorker:
    """It serves one answer after another, and between two it undoes what it can."""

    printed = ""

    def __init__(self, suite: Suite, page: Page) -> None:
        _SCRATCH.mkdir()
        self._page, self._worker = page, Worker(suite, _SCRATCH)
        self._answer = Answer("", "", "")
        self._lost: Lost | None = None
        self.lost_steps: dict[str, Cause] = {}  # those that have cost the page a Python
        self.needs_machine: set[str] = set()  # the tasks for which this answer does
        signal.signal(signal.SIGINT, self._late)
        vars(os)["_exit"] = self._exit
        vars(time)["thread_time"] = vars(time)["process_time"] = self._cpu_time
        self._slowness = _slowness()

    def load(self, answer: Answer, skip: list[int]) -> tuple[list[str], list[str]]:
        self._answer, self._slowness = answer, _slowness()
        names = imported_names("\n".join([answer.source, *answer.modules.values()]))
        modules = [sys.modules[name] for name in names & sys.modules.keys()]
        self._unpatched = [(vars(module), dict(vars(module))) for module in modules]
        self._depth, loading = sys.getrecursionlimit(), None

        def starting(index: int, line: int) -> None:
            nonlocal loading
            if self._lost:
                raise self._lost
            loading = index, line
            self._begin(f"statement {index}", STATEMENT)

        try:
            reply = self._step("load", IMPORT, lambda: self._worker.load(answer, skip, starting))
        except Lost as lost:
            if loading:
                lost.statement, lost.line = loading
            raise
        self._page.printed()
        return reply["notes"], reply["review"]

    def run(self, check: Check, *, shrink: bool) -> Verdict:
        if check.is_property:
            self.ask({"draw": check.id}, DRAWING)
        NeedsMachine.asked = False
        try:
            reply = self.ask({"run": check.id, "shrink": shrink}, check.timeout)
        except Lost:
            if NeedsMachine.asked:
                self.needs_machine.add(check.task)
            raise
        del reply["check"]
        if NeedsMachine.asked and reply["status"] != "passed":
            self.needs_machine.add(check.task)
        return Verdict(**reply)

    def ask(self, request: Message, seconds: float) -> Message:
        try:
            return self._step(str(request), seconds, lambda: self._worker.reply(request))
        finally:
            self.printed = self._page.printed()

    def end(self) -> None:
        with suppress(Lost):
            self._step("end", STATEMENT, lambda: self._worker.reply({"tear_down": True}))
        for names, before in self._unpatched:
            names.update(before)
        sys.setrecursionlimit(self._depth)
        logging.root.handlers.clear()
        os.chdir("/")
        for path in _SCRATCH.iterdir():
            shutil.rmtree(path, ignore_errors=True)

    def _step(self, name: str, seconds: float, work: Callable[[], _T]) -> _T:
        self._lost = None
        self._begin(name, seconds)
        try:
            outcome = work()
        finally:
            self._page.begin("", DRAWING)
        if self._lost:
            raise self._lost
        return outcome

    def _begin(self, name: str, seconds: float) -> None:
        self._seconds = round(seconds * self._slowness)
        if cause := self.lost_steps.get(name):
            crashed = "Your code crashed Python, or used too much memory."
            raise Lost(timed_out(self._seconds) if cause == "time" else crashed, cause, None)
        self._page.begin(name, self._seconds)

    def _late(self, _: int, frame: FrameType | None) -> None:
        """Stop only the answer's own code. The grader's would be left half done, and lives on."""
        while frame and package_of(frame) == "re":
            frame = frame.f_back
        if line := self._line_of(frame):
            self._lose(timed_out(self._seconds), "time", line)

    def _exit(self, code: int) -> NoReturn:
        self._lose(exited(code), "died", self._line_of(sys._getframe().f_back))

    def _lose(self, message: str, cause: Cause, line: int | None) -> NoReturn:
        self._lost = self._lost or Lost(message, cause, line)
        raise Stop(message)

    def _line_of(self, frame: FrameType | None) -> int | None:
        if frame and (offset := self._answer.offsets.get(frame.f_code.co_filename)) is not None:
            return offset + (frame.f_lineno or frame.f_code.co_firstlineno)
        return None

    def _cpu_time(self) -> float:
        """As a quick machine would count it, for checks that measure an answer's speed."""
        return real_monotonic() / self._slowness


def _slowness() -> float:
    """How many times slower this Python is, just now, than a native one on a quick machine."""
    times = []
    for _ in range(3):
        start = real_monotonic()
        sum(number % 7 in {1, 2} for number in range(60_000))
        times.append(real_monotonic() - start)
    return max(sorted(times)[1] / _QUICK_MACHINE, _LEAST_SLOWNESS)
