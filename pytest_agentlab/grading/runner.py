"""Running checks against a loaded answer, in this process. Every verdict is reached here."""

import asyncio
import inspect
import random
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import reduce
from typing import Any

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.grading import examples
from pytest_agentlab.grading.checks import Check
from pytest_agentlab.grading.explain import judge, unwritten
from pytest_agentlab.grading.loader import Loaded
from pytest_agentlab.grading.suite import Suite
from pytest_agentlab.grading.verdicts import Verdict, compose
from pytest_agentlab.sim.clock import Clock
from pytest_agentlab.sim.stop import Stop


class Runner:
    def __init__(self, suite: Suite, answer: Answer, loaded: Loaded, clock: Clock) -> None:
        self._suite, self._answer, self._loaded, self.clock = suite, answer, loaded, clock
        self._examples = 0
        # For each task that cannot be run, the verdict that all of its checks get.
        self._unfit: dict[str, Verdict | None] = {}
        self.error: BaseException | None = None  # behind the last verdict, for a debugger

    def draw(self, check: Check) -> None:
        """Draw the examples ahead of `run`, which meets any error again and reports it."""
        if not self._unfitness(check.task):
            with suppress(Exception):
                examples.drawn(self._suite.items[check.id], self._suite.seed)

    def run(self, check: Check, *, shrink: bool = False) -> Verdict:
        self.error, self._examples = None, 0
        if unfit := self._unfitness(check.task):
            return replace(unfit)
        item, verdicts = self._suite.items[check.id], []

        def call(fixtures: dict[str, Any]) -> None:
            verdicts.append(self._try(check, examples.body(item), fixtures, shrink))

        self._reset(check)
        with self.clock.real_time() if check.real_time else nullcontext():
            errors = self._suite.caller.run(item, self._loaded.module, call)
            verdicts += map(self._judge, errors)
        verdict = next((each for each in verdicts if each.status != "passed"), None)
        verdict = verdict or (verdicts[0] if verdicts else Verdict("error", "The check never ran."))
        verdict.note = "\n".join(str(text) for key, text in item.user_properties if key == "note")
        return verdict

    def _unfitness(self, task: str) -> Verdict | None:
        if task not in self._unfit:
            self._unfit[task] = self._loaded.unreadable or self._inspect(task)
        return self._unfit[task]

    def _inspect(self, task: str) -> Verdict | None:
        """The verdict on a task whose functions are missing, changed or not yet written."""
        probe, answer = self._loaded.probe, self._answer
        empty = []
        for part in self._suite.parts[task]:
            try:
                function: Any = reduce(getattr, part.path, self._loaded.module)
            except AttributeError:
                if answer.places is not None:  # its cell was deleted, or has not been run
                    return Verdict("todo", f"No cell defines {part.name} yet.")
                reason = f"{answer.name} does not define {part.name}. Was it renamed or deleted?"
                return Verdict(
                    "failed", compose(reason, answer, None, {"Expected": part.signature})
                )
            code = getattr(inspect.unwrap(function), "__code__", None)
            line = code.co_firstlineno if code and code.co_filename == answer.path else None
            if not part.fits(function):
                reason = f"The signature of {part.name} has changed, so its callers would break."
                return Verdict(
                    "failed", compose(reason, answer, line, {"Expected": part.signature})
                )
            site = probe.site_at(line) if line else None
            empty.append(site if site and site.empty and task in site.tasks else None)
        if not self._suite.parts[task]:  # the lab was never built, so there is only the name
            empty = [s if s.empty else None for s in probe.sites if s.name == task][-1:]
        return unwritten(empty[0], task, answer) if empty and all(empty) else None

    def _try(
        self, check: Check, body: Callable[..., Any], fixtures: dict[str, Any], shrink: bool
    ) -> Verdict:
        """Call the check on each of its examples. One that is no property has a single example."""
        failure = None

        def holds(example: examples.Example) -> bool:
            nonlocal failure
            if example:
                self._reset(check)
            try:
                outcome = body(**fixtures, **example)
                if inspect.iscoroutine(outcome):
                    asyncio.run(outcome)
                elif inspect.isgenerator(outcome) or inspect.isasyncgen(outcome):
                    raise RuntimeError("a check cannot yield")
                if Stop.first:  # the answer swallowed it
                    raise Stop.first
            except BaseException as error:
                if examples.is_for_hypothesis(error):
                    raise
                failure = self._judge(error)
                return False
            return True

        examples.try_all(self._suite.items[check.id], self._suite.seed, holds, shrink=shrink)
        return failure or Verdict("passed")

    def _reset(self, check: Check) -> None:
        self.clock.reset()
        self._loaded.probe.reset(check.task)
        Stop.first = None
        self._examples += 1
        random.seed(f"{self._suite.seed}:{check.id}:{self._examples}")

    def _judge(self, error: BaseException) -> Verdict:
        if not isinstance(error, Stop | NotImplementedError) and Stop.first:
            error = Stop.first  # what went wrong first; the rest follows from swallowing it
        self.error = error
        timeline = str(self.clock.timeline) if self.clock.timeline else ""
        return judge(error, self._answer, self._loaded.module, self._loaded.probe, timeline)
