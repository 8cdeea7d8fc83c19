"""Results as plain data, and their JSON form. Every report is a function of these."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, get_args

from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.versions import versions

# A task takes the first of these that any of its checks has.
Status = Literal["error", "failed", "todo", "blocked", "not_run", "passed"]
STATUSES: tuple[Status, ...] = get_args(Status)
SCHEMA = 1


def first_status(statuses: Iterable[Status]) -> Status:
    return min(statuses, key=STATUSES.index, default="not_run")


@dataclass(frozen=True)
class CheckResult:
    id: str
    title: str
    max_score: int
    status: Status = "not_run"
    message: str = ""  # the whole explanation as plain text; its first line stands alone
    hint: str = ""
    line: int | None = None  # in the answer's source
    output: str = ""  # the end of what the answer printed, kept when the check did not pass
    note: str = ""  # shown beside the grade, whatever the status
    hidden: bool = False
    timed_out: bool = False

    @property
    def score(self) -> int:
        return self.max_score if self.status == "passed" else 0

    @property
    def is_skipped(self) -> bool:
        """Whether the check lacked something on this machine, such as git."""
        return self.status == "error" and self.message.startswith("This check could not run")

    @property
    def explanation(self) -> str:
        """The message and its hint."""
        return f"{self.message}\nHint:      {self.hint}" if self.hint else self.message

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "score": self.score}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "CheckResult":
        return cls(**{f.name: data[f.name] for f in fields(cls) if f.name in data})


@dataclass(frozen=True)
class TaskResult:
    id: str
    checks: list[CheckResult]

    @property
    def status(self) -> Status:
        return first_status(check.status for check in self.checks)

    @property
    def score(self) -> int:
        return sum(check.score for check in self.checks)

    @property
    def max_score(self) -> int:
        return sum(check.max_score for check in self.checks)

    def to_json(self) -> dict[str, Any]:
        totals = {"status": self.status, "score": self.score, "max_score": self.max_score}
        return {"id": self.id, **totals, "checks": [check.to_json() for check in self.checks]}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "TaskResult":
        return cls(data["id"], [CheckResult.from_json(check) for check in data["checks"]])


@dataclass(frozen=True)
class LabResult:
    id: str
    title: str
    answer: str  # the name of the file that was graded
    sha256: str
    tasks: list[TaskResult]
    notes: list[str] = field(default_factory=list)
    review: list[str] = field(default_factory=list)  # why a person should look
    hidden_points: int = 0  # for checks that were not run here

    @property
    def checks(self) -> list[CheckResult]:
        return [check for task in self.tasks for check in task.checks]

    @property
    def score(self) -> int:
        return sum(task.score for task in self.tasks)

    @property
    def max_score(self) -> int:
        return sum(task.max_score for task in self.tasks)

    def blanked(self) -> "LabResult":
        """The same checks, before there is an answer."""
        tasks = [
            TaskResult(
                t.id, [CheckResult(c.id, c.title, c.max_score, hidden=c.hidden) for c in t.checks]
            )
            for t in self.tasks
        ]
        return LabResult(self.id, self.title, "", "", tasks)

    def in_order_of(self, lab: Lab) -> "LabResult":
        """For the learner: the tasks in the handout's order. Stored results keep the checks'."""
        return replace(self, tasks=sorted(self.tasks, key=lambda task: lab.place(task.id)))

    @property
    def started(self) -> bool:
        """False while everything that ran is still to do."""
        return any(check.status in ("passed", "failed", "error") for check in self.checks)

    @property
    def partial(self) -> bool:
        return any(check.status == "not_run" for check in self.checks)

    def to_json(self) -> dict[str, Any]:
        data = {**vars(self), "score": self.score, "max_score": self.max_score}
        data["tasks"] = [task.to_json() for task in data.pop("tasks")]
        return data

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "LabResult":
        known = {f.name: data[f.name] for f in fields(cls) if f.name in data}
        known["tasks"] = [TaskResult.from_json(task) for task in data["tasks"]]
        return cls(**known)


def course_json(labs: Sequence[LabResult], seed: int) -> dict[str, Any]:
    """The document that `--lab-json` writes."""
    return {
        "schema": SCHEMA,
        "seed": seed,
        "versions": versions(),
        "score": sum(lab.score for lab in labs),
        "max_score": sum(lab.max_score for lab in labs),
        "hidden_points": sum(lab.hidden_points for lab in labs),
        "partial": any(lab.partial for lab in labs),
        "labs": [lab.to_json() for lab in labs],
    }
