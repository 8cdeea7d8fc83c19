"""The worker's side: load one answer, then run the checks that the supervisor names."""

import builtins
import faulthandler
import gc
import logging
import os
import pdb
import random
import signal
import socket
import sys
import threading
import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, NoReturn

import pytest

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.grading import examples
from pytest_agentlab.grading.checks import Check, Suite
from pytest_agentlab.grading.collect import collected
from pytest_agentlab.grading.explain import Verdict, our_fault
from pytest_agentlab.grading.loader import load
from pytest_agentlab.grading.runner import Runner
from pytest_agentlab.grading.tamper import Guard
from pytest_agentlab.processes.channel import Channel
from pytest_agentlab.processes.scratch import Scratch
from pytest_agentlab.sim.clock import Clock
from pytest_agentlab.sim.stop import Stop

_streams: dict[str, IO[Any]] = {}


@dataclass(frozen=True)
class Job:
    suite: Suite
    answer: Answer
    scratch: Scratch
    skip: list[int]  # the top-level statements that have lost an earlier worker


def serve(job: Job, channel: Channel, quiet: Channel) -> None:
    """What needs no reply goes to `quiet`, which the supervisor reads without being woken."""
    suite, session = job.suite, job.suite.checks[0].item.session
    _settle_in(job.scratch, session.config)
    clock = Clock()
    clock.start()  # before the answer loads, so that `from time import sleep` gets the fake
    guard = Guard(suite, job.answer)
    findings, after_loading = guard.findings, guard.after_loading
    quiet.send({"pid": os.getpid()})
    random.seed(suite.seed)
    loaded = load(
        job.answer,
        suite,
        skip=job.skip,
        starting=lambda n, line: quiet.send({"at": n, "line": line}),
    )
    review = after_loading()
    channel.send({"notes": loaded.notes, "review": review})
    runner, checks = Runner(suite, job.answer, loaded, clock), {c.id: c for c in suite.checks}
    runner.set_up = guard.allow
    threads, depth, pid = threading.active_count(), sys.getrecursionlimit(), os.getpid()

    def run(check: Check, *, draw: bool, shrink: bool) -> Verdict:
        _fresh_streams()
        with suppress(OSError):
            os.chdir(job.scratch.cwd)
        try:
            if draw:
                examples.drawn(check.item, suite.seed)
                channel.send({"drawn": True})
            verdict = runner.run(check, shrink=shrink)
        except Exception as error:
            verdict = our_fault(error)
        if os.getpid() != pid:  # the answer forked, and this is its child
            os._exit(0)
        sys.setrecursionlimit(depth)
        if found := findings():
            verdict = Verdict("failed", f"{found[0]} That earns no points.", review=found)
        verdict.retire |= threading.active_count() > threads  # they would spend later budgets
        with suppress(Exception):
            sys.stdout.flush()
        return verdict

    while request := channel.receive():
        for id in request["checks"]:
            verdict = run(checks[id], draw=request["draw"], shrink=request["shrink"])
            uneventful = verdict.status == "passed" and not verdict.retire and _is_silent()
            # In step with the supervisor, a forged message is blamed on the check that sent it.
            if not uneventful or guard.on_alert or id == request["checks"][-1]:
                channel.send({"check": id, **vars(verdict)})
                break
            quiet.send({"check": id, **vars(verdict)})
    session._setupstate.teardown_exact(None)


def _is_silent() -> bool:
    with suppress(OSError):
        return not os.fstat(1).st_size
    return False


def serve_spawned(connection: socket.socket) -> None:
    """Collect the lab afresh, which a forked worker inherits, and serve."""
    channel = Channel(connection)
    told = channel.receive() or {}
    with collected(Lab(Path(told["lab"])), told["seed"], told["hidden"]) as suite:
        job = Job(suite, Answer(**told["answer"]), Scratch(Path(told["scratch"])), told["skip"])
        serve(job, channel, channel)
        os._exit(0)  # without waiting for the answer's threads


def _settle_in(scratch: Scratch, config: pytest.Config) -> None:
    scratch.enter(pytest.MonkeyPatch(), config)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    output = os.open(scratch.output, os.O_WRONLY | os.O_APPEND)
    os.dup2(output, 1)
    os.dup2(output, 2)
    _fresh_streams()
    stack = os.open(scratch.stack, os.O_WRONLY | os.O_APPEND)
    faulthandler.enable(stack)
    if sys.platform != "win32":
        import resource

        faulthandler.register(signal.SIGUSR1, stack)  # answers even from inside a C call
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
    """Otherwise the grade would depend on how soon the worker follows its keeper."""
    if event == "os.kill" and args[0] == parent and args[1]:
        raise Stop("Your code tried to kill its parent process, which is the grader.")


def _no_input(*_: object) -> NoReturn:
    raise Stop("Your code called input(), but nobody is there to type while it is graded.")


def _no_debugger(*_: object, **__: object) -> NoReturn:
    raise Stop("Your code called breakpoint(). Remove it, or run pytest with --pdb to debug.")
