"""A class's grades as plain data."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from pytest_agentlab.basics.language import _
from pytest_agentlab.basics.results import CheckResult, LabResult, Status

Standing = Literal["graded", "review", "not_graded"]
# The first line of a note or a failure, if it says that some of the answer's code did not load.
_NOT_LOADED = re.compile(
    r"^(Syntax error in|Python cannot read|Your code raised (ModuleNotFound|Import)Error)"
    r"| (failed while loading|cannot be loaded|was left out)\b"
)


@dataclass(frozen=True)
class Grade:
    """What became of one submission."""

    result: LabResult  # if it was not graded, every check is `not_run`
    isolation: str  # a sentence on what the answer was kept from
    refusal: str = ""  # why it was not graded
    hidden_failures: list[CheckResult] = field(default_factory=list)  # in full, for staff only
    versions: dict[str, str] = field(default_factory=dict)

    @property
    def reasons(self) -> list[str]:
        """Why it was not graded, or why a person should look."""
        if self.refusal:
            return [self.refusal]
        broken = [check for check in self.result.checks if check.status == "error"]
        causes = [f"{check.id}: {check.message}".partition("\n")[0] for check in broken[:1]]
        return self.result.review + causes + self._not_loaded()

    def _not_loaded(self) -> list[str]:
        """Such an answer may work on its author's machine, or be one keystroke from right."""
        result = self.result
        if result.score == result.max_score:
            return []
        failures = [check.message for check in result.checks if check.status == "failed"]
        found = [note for note in result.notes if _NOT_LOADED.search(note)]
        found += [text for text in failures if _NOT_LOADED.match(text)]
        lines = [text.partition("\n")[0] for text in found[:1]]
        return [f"It lost points and did not load whole: {line}" for line in lines]

    @property
    def checks_in_full(self) -> list[CheckResult]:
        """For staff: every check, the hidden failures with their own messages."""
        full = {check.id: check for check in self.hidden_failures}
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


@dataclass(frozen=True)
class Mark:
    """Points for a hand-marked item, or an adjustment to a task or the whole lab."""

    item: str
    points: float | None
    most: float | None  # of a hand-marked item
    comment: str = ""

    @property
    def points_text(self) -> str:
        if self.most:
            return f"{number(self.points) or _('not marked yet')} / {number(self.most)}"
        return f"{self.points:+g}" if self.points else ""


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
    override: Override | None = None
    has_staff_page: bool = False
    name: str = ""  # this and the next three come from a roster
    id: str = ""
    group: str = ""
    keys: list[str] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    penalty: float = 0
    held: bool = False  # the score waits for staff, and is not exported
    upload: int = 0  # Canvas's id of the student's own file

    @property
    def by_hand(self) -> float | None:
        points = [mark.points for mark in self.marks if mark.points is not None]
        return sum(points) if points else None


@dataclass
class GradedClass:
    """The rows, and of the full results only what the class page counts."""

    lab: LabResult  # blank: its tasks and checks
    seed: int
    rows: list[StudentRow] = field(default_factory=list)
    max_score: float = 0  # with the hand-marked items
    outcomes: Counter[tuple[str, Status]] = field(default_factory=Counter)  # by check id
    isolation: set[str] = field(default_factory=set)
    copies: list[tuple[list[str], float]] = field(default_factory=list)  # who, and how alike

    def add(self, row: StudentRow, statuses: dict[str, Status], isolation: str) -> None:
        self.rows.append(row)
        self.outcomes.update(statuses.items())
        if isolation:
            self.isolation.add(isolation)

    @property
    def scores(self) -> list[float]:
        return [row.score for row in self.rows if row.score is not None]

    def having(self, status: Standing) -> list[StudentRow]:
        return [row for row in self.rows if row.status == status]


def number(score: float | None) -> str:
    """A score as people write it: 87, 87.5, or nothing."""
    return "" if score is None else f"{score:.4f}".rstrip("0").rstrip(".")
