"""The lasting part of a results folder: its settings, and every attempt with its grade.

All else there is either typed by staff, or made again from these.
"""

import json
import sys
from array import array
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, cast

import filelock

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.files import write_whole
from pytest_agentlab.basics.language import Catalogue
from pytest_agentlab.basics.results import CheckResult, LabResult, Status
from pytest_agentlab.reports.grades import Grade
from pytest_agentlab.term.tables import read_table

SCHEMA = 2
_SETTINGS = "class.json"
_CATALOGUE = "language.json"
_TYPED = ("overrides.csv", "marks.csv", "deadlines.csv", "roster.csv")


@dataclass
class Outcome:
    """As much of a grade as the class's table needs."""

    score: int | None
    max_score: int
    tasks: dict[str, int]
    statuses: dict[str, Status]  # by check id
    reasons: list[str]
    answer: str
    sha256: str
    isolation: str
    has_hidden_failures: bool

    def __post_init__(self) -> None:
        # A whole class's outcomes are in memory at once, so they share their strings.
        self.statuses = {
            sys.intern(id): cast(Status, sys.intern(status)) for id, status in self.statuses.items()
        }

    @classmethod
    def of(cls, grade: Grade) -> "Outcome":
        result = grade.result
        return cls(
            grade.score,
            result.max_score,
            {} if grade.refusal else {task.id: task.score for task in result.tasks},
            {check.id: check.status for check in result.checks},
            grade.reasons,
            result.answer,
            result.sha256,
            "" if grade.refusal else grade.isolation,
            bool(grade.hidden_failures),
        )


@dataclass
class Attempt:
    sender: str  # as the download names the student or the group
    folder: str
    number: int
    run: int  # of `agentlab grade`, counted from 1, in which it came
    content: str = ""  # a digest of the files; format 1 kept none
    lms_id: str = ""
    late: bool = False  # as the platform says
    time: str = ""
    upload: int = 0
    doubt: str = ""
    removed: bool = False
    key: str = ""  # of the checks that graded it; empty if it is to be graded again
    outcome: Outcome | None = None
    prints: Sequence[int] = ()  # for finding copies

    def __post_init__(self) -> None:
        self.prints = array("I", self.prints)

    @property
    def id(self) -> str:
        return f"{self.sender}#{self.number}"


@dataclass
class Work:
    """The bulky part of an attempt, which is read only when it is needed."""

    answer: Answer | None = None
    refusal: str = ""
    others: dict[str, str | None] = field(default_factory=dict)  # passed over; None if not text
    grade: Grade | None = None


@dataclass
class Settings:
    lab: dict[str, Any] = field(default_factory=dict)  # its blank result
    seed: int = 0
    hand_marked: dict[str, float] = field(default_factory=dict)
    due: str = ""
    penalty: str = ""


class Results:
    def __init__(self, folder: Path) -> None:
        self.folder, self.settings = folder, Settings()
        self.attempts: list[Attempt] = []
        self.notices: list[str] = []  # for whoever ran the command

    @property
    def lab(self) -> LabResult:
        return LabResult.from_json(self.settings.lab)

    @property
    def max_score(self) -> float:
        checks: int = self.settings.lab["max_score"]
        return checks + sum(self.settings.hand_marked.values())

    def save_settings(self) -> None:
        write_json(self.folder / _SETTINGS, {"schema": SCHEMA, **asdict(self.settings)})

    @property
    def catalogue(self) -> Catalogue:
        """The language of the feedback. It is kept here, since marking needs no course."""
        return Catalogue(**recall(self.folder / _CATALOGUE))

    def choose_language(self, lab: Lab, language: str | None) -> None:
        """Without a `language`, it stays as it was, or is the course's."""
        path = self.folder / _CATALOGUE
        catalogue = Catalogue.of([lab], language or recall(path).get("language"))
        if language or catalogue.forms or path.exists():
            write_json(path, asdict(catalogue))

    def save(self, attempt: Attempt, work: Work | None = None) -> None:
        if work:
            attempt.outcome = Outcome.of(work.grade) if work.grade else None
            write_json(self._path(attempt, "work.json"), _work_json(work))
        outcome = attempt.outcome and vars(attempt.outcome)
        plain = {"outcome": outcome, "prints": list(attempt.prints)}
        write_json(self._path(attempt, "json"), vars(attempt) | plain)

    def has_work(self, attempt: Attempt) -> bool:
        return self._path(attempt, "json").exists()

    def work(self, attempt: Attempt) -> Work:
        data = _read(self._path(attempt, "work.json"))
        grade = data["grade"]
        if grade:
            failures = [CheckResult.from_json(each) for each in grade["hidden_failures"]]
            result = LabResult.from_json(grade["result"])
            grade = Grade(result, grade["isolation"], grade["refusal"], failures, grade["versions"])
        return Work(
            data["answer"] and Answer(**data["answer"]), data["refusal"], data["others"], grade
        )

    def load(self) -> None:
        if not (self.folder / _SETTINGS).exists():
            self._migrate()
            return
        data = _read(self.folder / _SETTINGS)
        if data.pop("schema") > SCHEMA:
            raise InputError(f"{self.folder} was written by a newer pytest-agentlab; upgrade it")
        self.settings = Settings(**data)
        for path in sorted(self.folder.glob("attempts/*/*[0-9].json")):
            data = _read(path)
            data["outcome"] = data["outcome"] and Outcome(**data["outcome"])
            self.attempts.append(Attempt(**data))

    def _migrate(self) -> None:
        """Format 1 kept one result for each student, and not the answer itself."""
        ids = {}
        with suppress(InputError, OSError):
            table = read_table(self.folder / "grades.csv", "", lambda row, _: "lms id" in row)
            who, id = table.column("student") or 0, table.column("lms_id") or 0
            ids = {row[who]: row[id] for row in table.rows.values()}
        for path in sorted(self.folder.glob("students/*/result.json")):
            data = _read(path)
            result, student = LabResult.from_json(data["labs"][0]), data["student"]
            refusal = "" if result.answer else "".join(data["reasons"][:1])
            attempt = Attempt(
                student, path.parent.name, 1, 0, "", ids.get(student, ""), data["late"]
            )
            if ids and student not in ids:
                attempt.doubt = "An earlier run left this result, which grades.csv no longer had."
            self.save(attempt, Work(None, refusal, {}, Grade(result, data["isolation"], refusal)))
            self.attempts.append(attempt)
            if not self.settings.lab or student in ids:
                self.settings = Settings(result.blanked().to_json(), data["seed"])
        if self.attempts:
            self.save_settings()

    def _path(self, attempt: Attempt, ending: str) -> Path:
        return self.folder / "attempts" / attempt.folder / f"{attempt.number}.{ending}"


@contextmanager
def open_results(folder: Path, *, create: bool = False) -> Iterator[Results]:
    """Read a results folder, and keep any other command from writing to it meanwhile."""
    is_ours = (folder / _SETTINGS).exists() or any(folder.glob("students/*/result.json"))
    if not (is_ours or create):
        raise InputError(f"{folder} holds no results; run `agentlab grade` first")
    for own in [] if is_ours else folder.glob("[!.]*"):
        if own.name not in _TYPED and (own.is_file() or any(own.iterdir())):
            raise InputError(f"{own} is not from an earlier run; choose another --out")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / ".lock").acquire(timeout=0.5)
    except filelock.Timeout:
        raise InputError(f"another run is grading into {folder}") from None
    with lock:
        results = Results(folder)
        results.load()
        yield results


def write_json(path: Path, data: object) -> None:
    write_whole(path, json.dumps(data) + "\n")


def recall(path: Path) -> dict[str, Any]:
    return _read(path) if path.exists() else {}


def _read(path: Path) -> dict[str, Any]:
    stored = path.read_bytes()
    try:
        data: dict[str, Any] = json.loads(stored)
    except ValueError:
        raise InputError(f"{path} is damaged; restore it, or delete it and grade again") from None
    return data


def _work_json(work: Work) -> dict[str, object]:
    grade = work.grade and {
        "result": work.grade.result.to_json(),
        "isolation": work.grade.isolation,
        "refusal": work.grade.refusal,
        "versions": work.grade.versions,
        "hidden_failures": [check.to_json() for check in work.grade.hidden_failures],
    }
    return vars(work) | {"answer": work.answer and vars(work.answer), "grade": grade}
