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
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, NoReturn

import pytest

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.grading.explain import our_fault
from pytest_agentlab.grading.loader import load
from pytest_agentlab.grading.runner import Runner
from pytest_agentlab.grading.suite import Suite
from pytest_agentlab.grading.tamper import Guard
from pytest_agentlab.grading.verdicts import Verdict
from pytest_agentlab.processes.channel import Channel, Message
from pytest_agentlab.processes.scratch import enter_scratch
from pytest_agentlab.sim.clock import Clock
from pytest_agentlab.sim.stop import Stop

_streams: dict[str, IO[Any]] = {}


def work(suite: Suite, channel: Channel, scratch: Path) -> None:
    """Load one answer, then answer each request of the supervisor with one message."""
    cwd = enter_scratch(scratch, pytest.MonkeyPatch(), suite.caller.config)
    _settle_in()
    clock = Clock().start()  # before the answer loads, so that `from time import sleep` is virtual
    channel.send({"pid": os.getpid()})
    job = channel.receive() or {}
    answer = Answer(**job["answer"])
    guard = Guard(suite, answer)
    findings, after_loading = guard.findings, guard.after_loading  # before it can replace them
    random.seed(suite.seed)
    loaded = load(
        answer,
        suite.parts,
        skip=job["skip"],
        starting=lambda index, line: channel.send({"statement": index, "line": line}),
    )
    review = after_loading()
    channel.send({"notes": loaded.notes, "review": review})
    runner, checks = Runner(suite, answer, loaded, clock), {each.id: each for each in suite.checks}
    threads, depth, pid = threading.active_count(), sys.getrecursionlimit(), os.getpid()

    def allow_fixtures_patches() -> None:
        if not loaded.probe.entered:
            guard.allow()

    def run(id: str, shrink: bool) -> Message:
        try:
            verdict = runner.run(checks[id], shrink=shrink)
        except Exception as error:
            verdict = our_fault(error)
        sys.setrecursionlimit(depth)
        if found := findings():
            verdict = Verdict("failed", f"{found[0]} That earns no points.", review=found)
        verdict.retire |= threading.active_count() > threads  # they would spend later budgets
        return {"check": id, **vars(verdict)}

    suite.caller.on_shared_fixture = allow_fixtures_patches
    while request := channel.receive():
        _fresh_streams()
        with suppress(OSError):
            os.chdir(cwd)
        reply: Message = {}
        if "run" in request:
            reply = run(request["run"], request["shrink"])
        elif "draw" in request:
            runner.draw(checks[request["draw"]])
        elif "picture" in request:
            from pytest_agentlab.grading.pictures import run_picture

            reply = run_picture(suite.lab, request["picture"], answer, loaded.module, clock)
        elif "tear_down" in request:
            suite.caller.tear_down()
        if os.getpid() != pid:  # the answer forked, and this is its child
            return
        with suppress(Exception):
            sys.stdout.flush()
        channel.send(reply)


def _settle_in() -> None:
    stack = os.dup(2)  # a child's standard error starts out as the file for its stack
    os.dup2(1, 2)
    _fresh_streams()
    faulthandler.enable(stack)
    if sys.platform != "win32":
        import resource

        faulthandler.register(signal.SIGUSR1, stack)  # it answers even from inside a C call
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Undo what pytest set up around the test that happened to start this worker.
    warnings.resetwarnings()
    warnings.simplefilter("ignore")
    logging.root.handlers.clear()
    sys.unraisablehook, threading.excepthook = sys.__unraisablehook__, threading.__excepthook__
    gc.set_threshold(20_000)  # by default, the answer's syntax tree alone is searched many times
    builtins.input = _no_input
    sys.addaudithook(partial(_spare_parent, os.getppid()))
    sys.breakpointhook = pdb.set_trace = _no_debugger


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


def _spare_parent(parent: int, event: str, args: tuple[Any, ...]) -> None:
    """Make it a plain failure of the check, since a lost grader counts as our fault."""
    if event == "os.kill" and args[0] == parent and args[1]:
        raise Stop("Your code tried to kill its parent process, which is the grader.")


def _no_input(*_: object) -> NoReturn:
    raise Stop("Your code called input(), but nobody is there to type while it is graded.")


def _no_debugger(*_: object, **__: object) -> NoReturn:
    raise Stop("Your code called breakpoint(). Remove it, or run pytest with --pdb to debug.")
