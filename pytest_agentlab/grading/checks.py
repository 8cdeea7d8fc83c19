"""Checks as plain data, and the result that they add up to. This needs no pytest."""

from dataclasses import dataclass, replace

from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.results import CheckResult, LabResult, TaskResult

TIME_OUTS_PER_TASK = 2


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


def blank_result(lab: Lab, checks: list[Check]) -> LabResult:
    """The result before there is an answer: the full maximum, and no points."""
    tasks = [
        TaskResult(task, [check.blank() for check in checks if check.task == task])
        for task in tasks_of(checks)
    ]
    has_hidden = any(check.hidden for check in checks)
    elsewhere = lab.manifest.hidden_points if lab.manifest and not has_hidden else 0
    return LabResult(lab.id, lab.title, answer="", sha256="", tasks=tasks, hidden_points=elsewhere)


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
