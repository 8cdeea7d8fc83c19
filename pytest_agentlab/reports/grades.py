"""A class's grades as plain data."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from pytest_agentlab.basics.results import CheckResult, LabResult, Status

Standing = Literal["graded", "review", "not_graded"]


@dataclass(frozen=True)
class Grade:
    """What became of one submission."""

    result: LabResult  # if it was not graded, every check is `not_run`
    isolation: str  # a sentence on what the answer was kept from
    refusal: str = ""  # why it was not graded
    # For staff only. None where there are no hidden checks, or the grade is an earlier run's.
    hidden_failures: list[CheckResult] | None = None

    @property
    def reasons(self) -> list[str]:
        """Why it was not graded, or why a person should look."""
        if self.refusal:
            return [self.refusal]
        broken = [check for check in self.result.checks if check.status == "error"]
        causes = [f"{check.id}: {check.message}".partition("\n")[0] for check in broken[:1]]
        return self.result.review + causes

    @property
    def checks_in_full(self) -> list[CheckResult]:
        """For staff: every check, the hidden failures with their own messages."""
        full = {check.id: check for check in self.hidden_failures or []}
        return [full.get(check.id, check) for check in self.result.checks]

    @property
    def status(self) -> Standing:
        return "not_graded" if self.refusal else "review" if self.reasons else "graded"

    @property
    def score(self) -> int | None:
        return None if self.refusal else self.result.score


@dataclass(frozen=True)
class Override:
    score: float
    reason: str


@dataclass(frozen=True, slots=True)
class StudentRow:
    """One student's line in the gradebook."""

    student: str
    score: float | None
    max_score: float
    status: Standing
    late: bool = False
    lms_id: str = ""  # "canvas:1234" or "moodle:56"
    checks_score: int | None = None  # differs from `score` under an override
    answer: str = ""
    reason: str = ""
    tasks: dict[str, int] = field(default_factory=dict)
    folder: str = ""  # under students/
    overridden: bool = False
    has_staff_page: bool = False


@dataclass
class GradedClass:
    """The rows, and of the full results only what the class page counts."""

    lab: LabResult  # blank: its tasks and checks
    seed: int
    rows: list[StudentRow] = field(default_factory=list)
    outcomes: Counter[tuple[str, Status]] = field(default_factory=Counter)  # by check id
    isolation: set[str] = field(default_factory=set)

    def add(self, row: StudentRow, grade: Grade) -> None:
        self.rows.append(row)
        self.outcomes.update((check.id, check.status) for check in grade.result.checks)
        if not grade.refusal:
            self.isolation.add(grade.isolation)

    @property
    def scores(self) -> list[float]:
        return [row.score for row in self.rows if row.score is not None]

    def having(self, status: Standing) -> list[StudentRow]:
        return [row for row in self.rows if row.status == status]


def number(score: float | None) -> str:
    """A score as people write it: 87, 87.5, or nothing."""
    return "" if score is None else f"{score:.4f}".rstrip("0").rstrip(".")
