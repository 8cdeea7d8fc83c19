"""The worker: the one process that runs an answer. Nothing that it says is trusted with points."""

import builtins
import faulthandler
import gc
import logging
import os
import pdb
import random
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NoReturn

import pytest

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.grading.checks import Check
from pytest_agentlab.grading.explain import our_fault
from pytest_agentlab.grading.loader import load
from pytest_agentlab.grading.pictures import run_picture
from pytest_agentlab.grading.runner import Runner
from pytest_agentlab.grading.shortcuts import Shortcuts
from pytest_agentlab.grading.suite import Suite
from pytest_agentlab.grading.tamper import Guard
from pytest_agentlab.grading.typos import check_sources
from pytest_agentlab.grading.verdicts import Verdict
from pytest_agentlab.processes.channel import Channel, Message
from pytest_agentlab.processes.scratch import LabData, enter_scratch, make_folders
from pytest_agentlab.sim.clock import Clock
from pytest_agentlab.sim.stop import Stop

_streams: dict[str, IO[Any]] = {}


class Worker:
    """Made once in the grader's process. Each fork then calls `work`, for one answer."""

    def __init__(self, suite: Suite, scratch: Path) -> None:
        self._suite, self._scratch = suite, scratch
        enter_scratch(scratch, pytest.MonkeyPatch(), suite.caller.config)
        self._data = LabData(suite.lab)
        _settle_in()
        self._clock = Clock().start()  # now, so that `from time import sleep` is virtual
        check_sources(suite)
        self._guard, self._shortcuts = Guard(suite), Shortcuts(suite)

    def work(self, channel: Channel) -> None:
        """Load one answer, then answer each request of the supervisor with one message."""
        pid, self._stack = os.getpid(), _report_stacks()
        channel.send({"pid": pid})
        job = channel.receive() or {}
        self._report_when_slow(job["seconds"] / 10)

        def starting(index: int, line: int) -> None:
            channel.send({"statement": index, "line": line})

        channel.send(self.load(Answer(**job["answer"]), job["skip"], starting))
        while request := channel.receive():
            self._report_when_slow(request["seconds"])
            reply = self.reply(request)
            if os.getpid() != pid:  # the answer forked, and this is its child
                return
            channel.send(reply)

    def load(
        self, answer: Answer, skip: list[int], starting: Callable[[int, int], None]
    ) -> Message:
        """`starting` is told the index and the line of each top-level statement."""
        self._answer, self._folder, suite = answer, make_folders(self._scratch), self._suite
        os.chdir(self._folder)
        self._data.copy_to(self._folder, answer)
        self._shortcuts.watch(answer)
        random.seed(suite.seed)
        self._loaded = loaded = load(
            answer, suite.lab, suite.parts, self._folder, skip=skip, starting=starting
        )
        review = [*self._guard.findings(), *self._shortcuts.found.values()]
        self._runner = Runner(suite, answer, loaded, self._clock)
        self._threads, self._depth = threading.active_count(), sys.getrecursionlimit()
        suite.caller.on_shared_fixture = self._allow_patches
        return {"notes": loaded.notes, "review": review}

    def reply(self, request: Message) -> Message:
        _fresh_streams()
        with suppress(OSError):
            os.chdir(self._folder)
        reply = self._reply(request)
        with suppress(Exception):
            sys.stdout.flush()
        return reply

    def _report_when_slow(self, seconds: float) -> None:
        """Windows has no signal to ask where we are, so slow code keeps saying it."""
        if sys.platform == "win32":
            faulthandler.dump_traceback_later(seconds * 0.45, repeat=True, file=self._stack)

    def _allow_patches(self) -> None:
        if not self._loaded.probe.entered:  # or the answer may have made them
            self._guard.allow()

    def _reply(self, request: Message) -> Message:
        checks = {check.id: check for check in self._suite.checks}
        if "run" in request:
            return {"check": request["run"], **vars(self._run(checks[request["run"]], request))}
        if "picture" in request:
            lab, module = self._suite.lab, self._loaded.module
            return run_picture(lab, request["picture"], self._answer, module, self._clock)
        if "draw" in request:
            self._runner.draw(checks[request["draw"]])
        else:
            self._suite.caller.tear_down()
        return {}

    def _run(self, check: Check, request: Message) -> Verdict:
        try:
            verdict = self._runner.run(check, shrink=request["shrink"])
        except Exception as error:
            verdict = our_fault(error)
        sys.setrecursionlimit(self._depth)
        if found := self._guard.findings():
            verdict = Verdict("failed", f"{found[0]} That earns no points.")
        verdict.review = [*found, *self._shortcuts.found.values()]
        verdict.retire |= threading.active_count() > self._threads  # they would spend later budgets
        return verdict


def _settle_in() -> None:
    if sys.platform != "win32" and sys.platform != "emscripten":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.environ["LC_ALL"] = "C.UTF-8"  # so that git and other programs speak English
    os.environ.pop("LANGUAGE", None)
    # Undo what pytest has set up for its own tests.
    warnings.resetwarnings()
    warnings.simplefilter("ignore")
    logging.root.handlers.clear()
    sys.unraisablehook, threading.excepthook = sys.__unraisablehook__, threading.__excepthook__
    gc.set_threshold(20_000)  # by default, the answer's syntax tree alone is searched many times
    builtins.input = _no_input
    sys.breakpointhook = pdb.set_trace = _no_debugger
    _fresh_streams()


def _report_stacks() -> int:
    stack = os.dup(2)  # a child's standard error starts out as the file for its stack
    os.dup2(1, 2)
    faulthandler.enable(stack)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, stack)  # it answers even from inside a C call
    return stack


def _fresh_streams() -> None:
    """The last check may have closed or replaced them."""
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        with suppress(KeyError, ValueError):  # none yet, or detached
            if getattr(sys, name, None) is _streams[name] and not _streams[name].closed:
                continue
        with suppress(OSError):
            mode = "w" if number else "r"
            stream = open(number, mode, 1, "utf-8", "backslashreplace", closefd=False)  # noqa: SIM115
            _streams[name] = stream
            setattr(sys, name, stream)


def _no_input(*_: object) -> NoReturn:
    raise Stop("Your code called input(), but nobody is there to type while it is graded.")


def _no_debugger(*_: object, **__: object) -> NoReturn:
    raise Stop("Your code called breakpoint(). Remove it, or run pytest with --pdb to debug.")
