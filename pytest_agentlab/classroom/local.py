"""Grading submissions on this machine, in the best isolation that it has."""

from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.errors import GraderLost, InputError
from pytest_agentlab.classroom.finder import find_answer
from pytest_agentlab.processes.bundle import Bundle
from pytest_agentlab.processes.client import Grader
from pytest_agentlab.processes.isolation import Isolation, best_isolation
from pytest_agentlab.processes.pool import Pool
from pytest_agentlab.processes.sandbox import Sandbox
from pytest_agentlab.reports.grades import Grade


class Local:
    def __init__(
        self,
        bundle: Bundle,
        jobs: int,
        private: Sequence[Path] = (),
        isolation: Isolation | None = None,
    ) -> None:
        self.jobs = jobs
        self._sandbox = Sandbox(bundle, isolation or best_isolation(), private)
        self._pool = Pool(self._sandbox, jobs)

    def submit(self, answer: Answer | None) -> Future[Grade]:
        """None gets the grade of a missing answer, which still lists every check."""
        return self._pool.submit(lambda grader: self._grade(grader, answer))

    def close(self) -> None:
        self._pool.close()

    def _grade(self, grader: Grader, answer: Answer | None) -> Grade:
        isolation = str(self._sandbox.isolation)
        if answer is None:
            return Grade(grader.blank, isolation, "Nothing was handed in.")
        try:
            return Grade(grader.grade(answer), isolation)
        except GraderLost as lost:
            refusal = f"The grader was lost twice while it ran this answer: {lost.cause}."
            return Grade(grader.blank, isolation, refusal)


def grade_submission(path: Path, lab: Lab, *, seed: int = 0, hidden: bool = True) -> Grade:
    """Find and grade the answer in a file, zip or folder. Only a broken lab is an `InputError`."""
    with closing(Local(Bundle.of(lab, seed, hidden), 1, [lab.course, path])) as local:
        try:
            answer = find_answer(path, lab)
        except InputError as error:
            return replace(local.submit(None).result(), refusal=str(error))
        return local.submit(answer).result()
