"""The one way to grade, for watch, notebooks, the audit and a class."""

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.results import LabResult
from pytest_agentlab.grading.checks import Check, Suite
from pytest_agentlab.grading.collect import collected
from pytest_agentlab.processes.supervisor import Supervisor, prepare


class Grader:
    """A collected lab that grades any number of answers, each in a worker of its own."""

    def __init__(self, suite: Suite) -> None:
        self.suite = suite

    @property
    def checks(self) -> list[Check]:
        return self.suite.checks

    def warm_up(self) -> None:
        """Draw the examples now, so that the first answer is as quick as the rest."""
        prepare(self.suite, self.checks)

    def grade(
        self,
        answer: Answer,
        tasks: Collection[str] | None = None,
        *,
        stop_at_first: bool = False,
        shrink: bool = False,
    ) -> LabResult:
        """Run the checks of `tasks`, or all. `shrink` simplifies the first failure's input."""
        checks = [check for check in self.checks if tasks is None or check.task in tasks]
        with closing(Supervisor(self.suite, answer, checks, shrink=shrink)) as supervisor:
            for check in checks:
                if supervisor.run(check).status != "passed" and stop_at_first:
                    break
        return supervisor.result


@contextmanager
def open_grader(lab: Lab, seed: int = 0, hidden: bool = False) -> Iterator[Grader]:
    """Collect `lab` once. Workers are forked if this process has one thread, else spawned."""
    with collected(lab, seed, hidden) as suite:
        yield Grader(suite)
