"""Running an answer in pytest's own process, so that a debugger or coverage can see it."""

import random
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

import pytest

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.answers.finding import answers_in, own_answer
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.grading.checks import Check
from pytest_agentlab.grading.loader import load
from pytest_agentlab.grading.runner import Runner
from pytest_agentlab.grading.suite import Suite
from pytest_agentlab.grading.verdicts import Verdict
from pytest_agentlab.processes.scratch import enter_scratch
from pytest_agentlab.sim.clock import Clock


class UnwatchedWorker:
    """The same runner as in a real worker, but nothing stops an answer that hangs or exits."""

    printed = ""  # pytest shows it
    runner: Runner

    def __init__(self, suite: Suite) -> None:
        self._suite = suite

    def load(self, answer: Answer, skip: list[int]) -> tuple[list[str], list[str]]:
        self._scratch = tempfile.TemporaryDirectory(prefix="agentlab-", ignore_cleanup_errors=True)
        with self._surroundings() as clock:
            random.seed(self._suite.seed)
            loaded = load(answer, self._suite.parts, skip=skip)
        self.runner = Runner(self._suite, answer, loaded, clock)
        return loaded.notes, []

    def run(self, check: Check, *, shrink: bool) -> Verdict:
        with self._surroundings() as self.runner.clock:
            verdict = self.runner.run(check, shrink=shrink)
        if isinstance(self.runner.error, KeyboardInterrupt | pytest.exit.Exception):
            raise self.runner.error  # Ctrl-C, or `quit` in the debugger
        return verdict

    def end(self) -> None:
        self._scratch.cleanup()

    @contextmanager
    def _surroundings(self) -> Iterator[Clock]:
        """Only while the answer runs, since pytest and ordinary tests share this process."""
        with pytest.MonkeyPatch.context() as patch, Clock() as clock:
            enter_scratch(Path(self._scratch.name).resolve(), patch, self._suite.caller.config)
            yield clock


def plain_module(folder: Path, source: Path | None) -> ModuleType:
    """The answer, for a test in a lab's folder that has no task marker and earns no points."""
    try:
        if folder.parent.name != "labs":
            raise InputError("the `lab` fixture works only for tests in a folder under labs/")
        lab = Lab(folder)
        answer = answers_in(source, {lab: []})[lab.id] if source else own_answer(lab)
    except InputError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    loaded = load(answer, {})
    if loaded.unreadable:
        pytest.fail(loaded.unreadable.message, pytrace=False)
    return loaded.module
