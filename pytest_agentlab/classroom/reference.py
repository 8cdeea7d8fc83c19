"""Making sure that a lab's reference earns full marks, before anyone else is graded on it."""

from collections.abc import Callable

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.answers.finding import read_answer
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.results import CheckResult


def try_reference(
    lab: Lab, grade: Callable[[Answer], list[CheckResult]], *, allow_skips: bool = False
) -> None:
    """With `allow_skips`, a check that skips itself here may still run where it is handed out."""
    if not lab.solution_path.exists():
        return
    for check in grade(read_answer(lab.solution_path, lab)):
        if check.score < check.max_score and not (check.is_skipped and allow_skips):
            cause = check.message.partition("\n")[0]
            raise InputError(
                f"the reference solution of {lab.id} does not pass {check.id}, so right answers "
                f"would lose points. {cause} Run `agentlab audit {lab.id}` to see more."
            )
