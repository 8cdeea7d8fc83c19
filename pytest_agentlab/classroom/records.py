"""The results folder. Each student's record is written as it comes, and reused while it holds."""

import hashlib
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import filelock

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.files import write_whole
from pytest_agentlab.basics.results import LabResult, course_json
from pytest_agentlab.classroom.sheets import GRADES
from pytest_agentlab.classroom.submissions import Submission
from pytest_agentlab.processes.bundle import Bundle
from pytest_agentlab.reports.grades import Grade, Override, StudentRow
from pytest_agentlab.reports.html import feedback_page, staff_page

INDEX = "index.html"


class Records:
    def __init__(self, out: Path, bundle: Bundle) -> None:
        self._out, self._bundle = out, bundle

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Make sure that the folder is this lab's, and that no other run is writing to it."""
        out, students = self._out, self._out / "students"
        for name in (GRADES, INDEX):
            if (out / name).exists() and not students.is_dir():
                raise InputError(f"{out / name} is not from an earlier run; choose another --out")
        for path in students.glob("*/result.json"):
            if labs := _load(path).get("labs"):
                if (other := labs[0]["id"]) != self._bundle.lab:
                    raise InputError(f"{out} holds the grades of {other}; choose another --out")
                break
        students.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(out / ".lock").acquire(blocking=False)
        except filelock.Timeout:
            raise InputError(f"another run is grading into {out}") from None
        with lock:
            yield

    def key(self, answer: Answer) -> str:
        """Stands for the answer, the checks and the seed."""
        return hashlib.sha256(json.dumps([self._bundle.digest, vars(answer)]).encode()).hexdigest()

    def earlier(self, submission: Submission, key: str) -> Grade | None:
        document = _load(self._folder(submission) / "result.json")
        with suppress(LookupError, TypeError):
            if document["key"] == key:
                return Grade(LabResult.from_json(document["labs"][0]), document["isolation"])
        return None

    def save(
        self, who: Submission, grade: Grade, key: str, override: Override | None
    ) -> StudentRow:
        for_staff = self._out / "staff" / f"{who.folder}.html"
        if grade.hidden_failures:
            write_whole(for_staff, staff_page(who.student, grade))
        elif grade.hidden_failures is not None or not self._bundle.hidden:
            for_staff.unlink(missing_ok=True)
        row = replace(_row(who, grade, override), has_staff_page=for_staff.exists())
        # What went wrong on our side or the machine's is tried again in the next run.
        settled = not grade.refusal and all(c.status != "error" for c in grade.result.checks)
        document = {
            **course_json([grade.result], self._bundle.seed),
            "student": row.student,
            "score": row.score,
            "status": row.status,
            "late": row.late,
            "reasons": grade.reasons,
            "override": vars(override) if override else None,
            "isolation": grade.isolation,
            "key": key if settled else None,
        }
        folder = self._folder(who)
        write_whole(folder / "feedback.html", feedback_page(row, grade, override))
        write_whole(folder / "result.json", json.dumps(document) + "\n")
        return row

    def _folder(self, submission: Submission) -> Path:
        return self._out / "students" / submission.folder


def _load(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        if isinstance(document := json.loads(path.read_bytes()), dict):
            return document
    return {}


def _row(who: Submission, grade: Grade, override: Override | None) -> StudentRow:
    reasons = [f"Overridden: {override.reason or 'no reason given'}"] if override else []
    score = override.score if override else grade.score
    return StudentRow(
        student=who.student,
        score=int(score) if score is not None and score == int(score) else score,
        max_score=grade.result.max_score,
        status="graded" if override else grade.status,
        late=who.late,
        lms_id=who.lms_id,
        checks_score=grade.score,
        answer=grade.result.answer,
        reason=" | ".join(" ".join(text.split()) for text in reasons + grade.reasons[:5]),
        tasks={} if grade.refusal else {sys.intern(t.id): t.score for t in grade.result.tasks},
        folder=who.folder,
        overridden=override is not None,
    )
