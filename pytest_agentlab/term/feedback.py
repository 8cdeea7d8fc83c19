"""Feedback in the forms that Canvas and Moodle take in bulk."""

import html
import zipfile
from collections.abc import Iterator
from pathlib import Path

from pytest_agentlab.basics.language import _
from pytest_agentlab.basics.results import LabResult
from pytest_agentlab.basics.text import printable
from pytest_agentlab.reports.grades import StudentRow, number
from pytest_agentlab.reports.terminal import word
from pytest_agentlab.reports.translation import explanation, translated
from pytest_agentlab.term.attempts import recall


def write_canvas_zip(results: Path, rows: list[StudentRow], out: Path) -> list[str]:
    """Returns who gets no file: Canvas attaches one only to an upload of the student's own.

    It shows ours under that upload's name, such as `retry.py`, so every line is a comment.
    """
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for row in (each for each in rows if each.upload):
            stored = recall(results / "students" / row.folder / "result.json")
            result = translated(LabResult.from_json(stored["labs"][0]))
            lines = printable("\n".join(_text(row, result))).split("\n")
            name = f"x_{row.lms_id.partition(':')[2]}_{row.upload}_feedback.txt"
            archive.writestr(name, "".join(f"# {line}".rstrip() + "\n" for line in lines))
    reached = {row.group for row in rows if row.upload and row.group}
    return [row.student for row in rows if not row.upload and row.group not in reached]


def write_moodle_zip(results: Path, rows: dict[str, StudentRow], out: Path) -> None:
    """`rows` are by participant id."""
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for id, row in rows.items():
            page = (results / "students" / row.folder / "feedback.html").read_bytes()
            archive.writestr(f"x_{id}_assignsubmission_file_/feedback.html", page)


def comments_html(row: StudentRow) -> str:
    return "".join(f"<p>{html.escape(line)}</p>" for line in _from_staff(row))


def _from_staff(row: StudentRow) -> Iterator[str]:
    if row.override:
        yield f"{_('Your instructor set this score.')} {row.override.reason}".strip()
    for mark in row.marks:
        if said := " ".join(
            filter(None, [mark.points_text and f"({mark.points_text})", mark.comment])
        ):
            yield f"{mark.item}: {said}" if mark.item else said
    if row.penalty:
        yield _("Late: -{points}").format(points=number(row.penalty))


def _text(row: StudentRow, lab: LabResult) -> Iterator[str]:
    points = f"{number(row.score)} / {number(row.max_score)}"
    yield _("Feedback on {lab}: {points}").format(lab=lab.title, points=points)
    yield from _from_staff(row)
    yield from lab.notes
    for task in lab.tasks if row.checks_score is not None else ():
        yield f"\n{task.id}: {word(task.status)}, {task.score} / {task.max_score}"
        for check in (each for each in task.checks if each.status in ("failed", "error")):
            yield f"\n{check.title}\n{explanation(check)}"
