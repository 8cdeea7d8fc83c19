"""Grading submissions on this machine, in the best isolation that it has."""

from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.errors import GraderLost, InputError
from pytest_agentlab.basics.results import LabResult
from pytest_agentlab.classroom.finder import find_answer
from pytest_agentlab.grading.checks import Check, for_student
from pytest_agentlab.processes.bundle import Bundle
from pytest_agentlab.processes.client import Grader
from pytest_agentlab.processes.isolation import Isolation, best_isolation
from pytest_agentlab.processes.pool import Pool
from pytest_agentlab.processes.sandbox import Sandbox
from pytest_agentlab.reports.grades import Grade


class Local:
    """Hidden checks have sandboxes of their own, so that the others never hold them."""

    def __init__(
        self, bundle: Bundle, jobs: int, isolation: Isolation, private: Sequence[Path] = ()
    ) -> None:
        self.jobs, self._isolation = jobs, str(isolation)
        self._visible = Pool(Sandbox(bundle.visible(), isolation, private), jobs)
        self._hidden = Pool(Sandbox(bundle, isolation, private), jobs) if bundle.hidden else None

    def submit(self, answer: Answer | None) -> Future[Grade]:
        """None gets the grade of a missing answer, which still lists every check."""
        return self._visible.submit(lambda grader: self._grade(grader, answer))

    def close(self) -> None:
        for pool in filter(None, (self._hidden, self._visible)):
            pool.close()

    def _grade(self, grader: Grader, answer: Answer | None) -> Grade:
        try:
            visible = grader.grade(answer) if answer else grader.blank
            refusal = "" if answer else "Nothing was handed in."
            if self._hidden is None:
                return Grade(visible, self._isolation, refusal)
            hidden, checks = self._hidden.submit(lambda it: _run_hidden(it, answer)).result()
        except GraderLost as lost:
            if answer is None:
                raise
            refusal = f"The grader was lost twice while it ran this answer: {lost.cause}."
            return replace(self._grade(grader, None), refusal=refusal)
        failures = [check for check in hidden.checks if check.status in ("failed", "error")]
        return Grade(for_student(visible, hidden, checks), self._isolation, refusal, failures)


def _run_hidden(grader: Grader, answer: Answer | None) -> tuple[LabResult, list[Check]]:
    return grader.grade(answer, hidden_only=True) if answer else grader.blank, grader.checks


def confined_or_accepted(unconfined: bool) -> Isolation:
    """The best isolation here. Having none is an error, unless the instructor has accepted it."""
    isolation = best_isolation()
    if isolation.kind == "none" and not unconfined:
        raise InputError(
            f"answers cannot be confined on this machine, which has {isolation} Grade on Linux, "
            "or add --unconfined if you trust every answer."
        )
    return isolation


def grade_submission(path: Path, lab: Lab, *, seed: int = 0, hidden: bool = True) -> Grade:
    """Find and grade the answer in a file, zip or folder. Only a broken lab is an `InputError`."""
    bundle = Bundle.of(lab, seed, hidden)
    with closing(Local(bundle, 1, best_isolation(), [lab.course, path])) as local:
        try:
            answer = find_answer(path, lab)
        except InputError as error:
            return replace(local.submit(None).result(), refusal=str(error))
        return local.submit(answer).result()
