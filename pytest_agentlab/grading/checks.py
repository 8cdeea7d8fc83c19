"""Checks as plain data, and the result that they add up to. This needs no pytest."""

from dataclasses import dataclass, replace

from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.results import CheckResult, LabResult, TaskResult

TIME_OUTS_PER_TASK = 2
_HIDDEN_MESSAGES = {
    "failed": "This hidden check failed.",
    "error": "This hidden check could not run.",
    "todo": "This task is still to do.",
    "blocked": "It needs another task, which is still to do.",
}


@dataclass
class Check:
    id: str  # its node id, from the file's name on
    task: str
    title: str
    points: int
    hint: str
    timeout: float
    real_time: bool
    hidden: bool
    is_property: bool  # it has Hypothesis's @given

    def blank(self) -> CheckResult:
        return CheckResult(self.id, self.title, self.points, hidden=self.hidden)


def tasks_of(checks: list[Check]) -> list[str]:
    return list(dict.fromkeys(check.task for check in checks))


def _blank_tasks(checks: list[Check]) -> list[TaskResult]:
    return [
        TaskResult(task, [check.blank() for check in checks if check.task == task])
        for task in tasks_of(checks)
    ]


def blank_result(lab: Lab, checks: list[Check]) -> LabResult:
    """The result before there is an answer: the full maximum, and no points."""
    tasks = _blank_tasks(checks)
    has_hidden = any(check.hidden for check in checks)
    elsewhere = lab.manifest.hidden_points if lab.manifest and not has_hidden else 0
    title = lab.original.title
    return LabResult(lab.id, title, answer="", sha256="", tasks=tasks, hidden_points=elsewhere)


def given_up(blank: CheckResult) -> CheckResult:
    """The result of a check whose task has timed out too often to try it."""
    message = "Not tried, because this code already ran out of time in earlier checks."
    return replace(blank, status="failed", message=message)


def fill(blank: LabResult, done: dict[str, CheckResult]) -> LabResult:
    """Enter the checks that ran.

    The rule on time-outs is applied again here, in the suite's order, so that checks which were
    spread over several processes score as they would in one.
    """
    tasks = []
    for task in blank.tasks:
        checks: list[CheckResult] = []
        for check in task.checks:
            late = sum(earlier.timed_out for earlier in checks) >= TIME_OUTS_PER_TASK
            result = done.get(check.id, check)
            checks.append(given_up(check) if late and check.id in done else result)
        tasks.append(TaskResult(task.id, checks))
    return replace(blank, tasks=tasks)


def for_student(visible: LabResult, hidden: LabResult, checks: list[Check]) -> LabResult:
    """Join the two runs of one answer. Of the hidden run, only the statuses are kept.

    Any text from that run may hold hidden inputs, even a hint or a line number.
    """
    done = {check.id: check for check in visible.checks}
    outcomes = {check.id: check for check in hidden.checks}
    for check in (each for each in checks if each.hidden):
        status, timed_out = outcomes[check.id].status, outcomes[check.id].timed_out
        message, hint = _HIDDEN_MESSAGES.get(status, ""), check.hint if status == "failed" else ""
        done[check.id] = replace(
            check.blank(), status=status, message=message, hint=hint, timed_out=timed_out
        )
    tasks = _blank_tasks(checks)
    review = visible.review
    if hidden.review and not review:
        review = ["The answer was flagged while the hidden checks ran."]
    return fill(replace(visible, tasks=tasks, review=review, hidden_points=0), done)
