"""Writing grades.csv and the pages again, from the attempts and what staff have typed."""

import hashlib
import shutil
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.files import write_whole
from pytest_agentlab.basics.language import N_, Catalogue, speaking
from pytest_agentlab.basics.results import course_json
from pytest_agentlab.basics.versions import VERSION
from pytest_agentlab.reports.grades import Grade, GradedClass, StudentRow
from pytest_agentlab.reports.html import class_page, copies_page, feedback_page, staff_page
from pytest_agentlab.term import copies
from pytest_agentlab.term.attempts import Results, recall, write_json
from pytest_agentlab.term.entries import Entry, entries_of, start_sheets
from pytest_agentlab.term.names import loose
from pytest_agentlab.term.roster import People, Person, people_of
from pytest_agentlab.term.scoring import NOTHING, row_of
from pytest_agentlab.term.sheets import GRADES, read_grades, write_grades

INDEX = "index.html"
_WRITTEN = ".written.json"  # a digest of each file as we last wrote it
_MOST_COPIES = 50


@dataclass(frozen=True)
class Standing:
    """The class as it is now."""

    people: People
    entries: dict[Person, list[Entry]]
    rows: dict[Person, StudentRow]


def standing(results: Results) -> Standing:
    people = people_of(results.folder, results.attempts)
    entries = entries_of(results, people)
    return Standing(people, entries, {p: row_of(p, entries[p], results) for p in people.everyone})


def publish(results: Results) -> GradedClass:
    now, folder = standing(results), results.folder
    graded = GradedClass(results.lab, results.settings.seed, max_score=results.max_score)
    before = recall(folder / _WRITTEN)
    written = {"exports": before.get("exports", {}), "students": {}}
    catalogue = results.catalogue
    wording = _digest(ascii((catalogue, graded.lab.title, VERSION)).encode())
    for person, row in now.rows.items():
        outcome = person.newest.outcome if person.newest else None
        graded.add(row, outcome.statuses if outcome else {}, outcome.isolation if outcome else "")
        key = _digest(ascii((row, person.newest, wording)).encode())
        files = [folder / "students" / row.folder / n for n in ("feedback.html", "result.json")]
        if before.get("students", {}).get(row.folder) != [key, _sizes(files)]:
            _write_pages(results, person, row, catalogue)
        written["students"][row.folder] = [key, _sizes(files)]
    for gone in before.get("students", {}).keys() - written["students"].keys():
        for name in (
            f"students/{gone}/feedback.html",
            f"students/{gone}/result.json",
            f"staff/{gone}.html",
        ):
            (folder / name).unlink(missing_ok=True)
        with suppress(OSError):  # someone's own files are in it
            (folder / "students" / gone).rmdir()
    graded.copies = _write_copies(results, now)
    write_whole(folder / INDEX, class_page(graded))
    start_sheets(folder)
    _write_grades(results, graded, before.get("grades"))
    write_json(folder / _WRITTEN, written | {"grades": _digest((folder / GRADES).read_bytes())})
    return graded


def current_rows(results: Results) -> list[StudentRow]:
    """For an export. A score that was typed into grades.csv is refused, and not passed over."""
    path = results.folder / GRADES
    if not path.exists():
        raise InputError(f"{results.folder} has no {GRADES}; run `agentlab grade` to its end first")
    if _digest(path.read_bytes()) != recall(results.folder / _WRITTEN).get("grades"):
        stored = map(recall, results.folder.glob("students/*/result.json"))
        scores = {loose(each["student"]): each["score"] for each in stored}
        for row in read_grades(results.folder):
            if scores.get(loose(row.student), row.score) != row.score:
                raise InputError(
                    f"{path} has a score for {row.student} that was typed in; put it in "
                    "overrides.csv, and run `agentlab grade` again"
                )
    return publish(results).rows


def claim_export(labs: list[Results], path: Path) -> None:
    """Refuse to write over a file, unless it is just as an earlier export left it."""
    known = [recall(each.folder / _WRITTEN).get("exports", {}).get(path.name) for each in labs]
    if path.exists() and _digest(path.read_bytes()) not in known:
        raise InputError(
            f"writing {path} would overwrite a file that is no earlier export; choose another name"
        )


def note_export(results: Results, path: Path) -> None:
    written = recall(results.folder / _WRITTEN)
    written.setdefault("exports", {})[path.name] = _digest(path.read_bytes())
    write_json(results.folder / _WRITTEN, written)


def _grade_of(results: Results, person: Person) -> Grade:
    grade = results.work(person.newest).grade if person.newest else None
    return grade or Grade(results.lab, "", N_("Not graded yet.") if person.newest else NOTHING)


def _write_pages(results: Results, person: Person, row: StudentRow, catalogue: Catalogue) -> None:
    grade, folder = _grade_of(results, person), results.folder / "students" / row.folder
    document = {
        **course_json([grade.result], results.settings.seed),
        "versions": grade.versions,
        "student": row.student,
        "score": row.score,
        "max_score": row.max_score,
        "status": row.status,
        "late": row.late,
        "penalty": row.penalty,
        "marks": [vars(mark) for mark in row.marks],
        "reasons": grade.reasons,
        "override": row.override and vars(row.override),
        "isolation": grade.isolation,
    }
    with speaking(catalogue):
        write_whole(folder / "feedback.html", feedback_page(row, grade))
    write_json(folder / "result.json", document)
    for_staff = results.folder / "staff" / f"{row.folder}.html"
    if grade.hidden_failures:
        write_whole(for_staff, staff_page(row.student, grade))
    else:
        for_staff.unlink(missing_ok=True)


def _write_copies(results: Results, now: Standing) -> list[tuple[list[str], float]]:
    """A group counts once, so that its members are not listed against each other."""
    attempts = {p.group or p.student: p.newest for p in now.rows if p.newest}
    found = copies.alike({name: attempt.prints for name, attempt in attempts.items()})
    shutil.rmtree(results.folder / "copies", ignore_errors=True)
    for place, (names, _) in enumerate(found[:_MOST_COPIES], 1):
        answers = {name: results.work(attempts[name]).answer for name in names[:2]}
        sources = {name: answer.source for name, answer in answers.items() if answer}
        write_whole(results.folder / "copies" / f"{place}.html", copies_page(sources))
    return found[:_MOST_COPIES]


def _write_grades(results: Results, graded: GradedClass, last_digest: str | None) -> None:
    path = results.folder / GRADES
    backup = None
    if path.exists() and _digest(path.read_bytes()) != last_digest:
        names = (path.with_name(f"grades-edited-{n}.csv") for n in count(1))
        backup = Path(shutil.copy(path, next(name for name in names if not name.exists())))
    write_grades(results.folder, graded.rows, [t.id for t in graded.lab.tasks if t.max_score])
    if backup and backup.read_bytes() == path.read_bytes():
        backup.unlink()
    elif backup:
        results.notices.append(
            f"{GRADES} may have been edited, so it was kept as {backup.name}. "
            "Scores belong in overrides.csv, and notes in marks.csv."
        )


def _sizes(paths: list[Path]) -> list[int]:
    return [path.stat().st_size if path.exists() else 0 for path in paths]


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
