"""Grading one lab in a browser, with the ordinary supervisor."""

from contextlib import closing
from dataclasses import replace
from types import ModuleType

import pytest

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.results import LabResult
from pytest_agentlab.browser.runtime import NeedsMachine
from pytest_agentlab.browser.worker import Page, PageWorker
from pytest_agentlab.grading.checks import Check, blank_result
from pytest_agentlab.grading.collect import collect
from pytest_agentlab.grading.suite import Suite
from pytest_agentlab.internals.pytest_private import keep_open
from pytest_agentlab.processes.lost import Cause
from pytest_agentlab.processes.pictures import ask_for_picture
from pytest_agentlab.processes.supervisor import Supervisor
from pytest_agentlab.reports import plots


class PageGrader:
    def __init__(self, lab: Lab, page: Page) -> None:
        collect(lab, 0, False, then=self._keep)
        self._blank = blank_result(lab, self._suite.checks)
        self._worker = PageWorker(self._suite, page)
        self._impossible = {check.task for check in self._suite.checks if self._skips(check)}

    def grade(self, answer: Answer, lost: dict[str, Cause], tasks: list[str] | None) -> LabResult:
        """Run `tasks`, or all. One that needs a real machine is left out whole, as `not_run`."""
        unasked = {task.id for task in self._blank.tasks if tasks and task.id not in tasks}
        left_out = self._worker.needs_machine = self._impossible | unasked
        with closing(self._supervisor(answer, lost)) as supervisor:
            for check in self._suite.checks:
                if check.task not in left_out and supervisor.run(check).is_skipped:
                    left_out.add(check.task)
        pairs = zip(self._blank.tasks, supervisor.result.tasks, strict=True)
        kept = [blank if blank.id in left_out else task for blank, task in pairs]
        return replace(supervisor.result, tasks=kept)

    def picture(self, name: str, answer: Answer, lost: dict[str, Cause]) -> plots.Chart:
        with closing(self._supervisor(answer, lost)) as supervisor:
            return ask_for_picture(self._worker if supervisor.worker() else None, name, answer)

    def _keep(self, suite: Suite) -> None:
        self._suite = suite
        keep_open(suite.caller.config)

    def _supervisor(self, answer: Answer, lost: dict[str, Cause]) -> Supervisor:
        self._worker.lost_steps = lost
        return Supervisor(self._blank, answer, lambda: self._worker, shrink=True)

    def _skips(self, check: Check) -> bool:
        """Set up only its fixtures, so that the learner is told before the task is written."""
        NeedsMachine.asked, caller = False, self._suite.caller
        errors = caller.run(self._suite.items[check.id], ModuleType("nothing"), lambda _: None)
        caller.tear_down()
        return NeedsMachine.asked or any(isinstance(e, pytest.skip.Exception) for e in errors)
