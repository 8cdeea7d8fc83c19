"""Grading without a worker, so that a debugger or a coverage tracer can see the answer."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

import pytest

from pytest_agentlab.answers.finding import answers_in, own_answer
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.grading.checks import Check, Suite
from pytest_agentlab.grading.explain import Verdict
from pytest_agentlab.grading.loader import load
from pytest_agentlab.grading.runner import Runner
from pytest_agentlab.processes.scratch import Scratch
from pytest_agentlab.processes.supervisor import Supervisor
from pytest_agentlab.sim.clock import Clock


class Unsupervised(Supervisor):
    """The same checks and scoring, but nothing stops an answer that hangs or exits."""

    _runner: Runner | None = None

    @property
    def error(self) -> BaseException | None:
        """The exception behind the last verdict."""
        return self._runner.error if self._runner else None

    def _verdict(self, check: Check, *, shrink: bool) -> Verdict:
        with self._world(check.item.config) as clock:
            if self._runner is None:
                random.seed(self.suite.seed)
                loaded = load(self.answer, self.suite)
                self._remark(loaded.notes, [])
                self._runner = Runner(self.suite, self.answer, loaded, clock)
            self._runner.clock = clock
            verdict = self._runner.run(check, shrink=shrink)
        if isinstance(self.error, KeyboardInterrupt | pytest.exit.Exception):
            raise self.error  # Ctrl-C, or `quit` in the debugger
        return verdict

    @contextmanager
    def _world(self, config: pytest.Config) -> Iterator[Clock]:
        self._scratch = self._scratch or Scratch()
        with pytest.MonkeyPatch.context() as patch, Clock() as clock:
            self._scratch.enter(patch, config)
            yield clock


def plain_module(folder: Path, source: Path | None) -> ModuleType:
    """The answer, for a test in a lab's folder that has no task marker and earns no points."""
    try:
        if folder.parent.name != "labs":
            raise InputError("the `lab` fixture works only for tests in a folder under labs/")
        suite = Suite(Lab(folder), 0, [])
        answer = answers_in(source, [suite])[suite.lab.id] if source else own_answer(suite.lab)
    except InputError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    loaded = load(answer, suite)
    if loaded.unreadable:
        pytest.fail(loaded.unreadable.message, pytrace=False)
    return loaded.module
