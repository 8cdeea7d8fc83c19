"""The sheets in a results folder: grades.csv, which we write, and the instructor's overrides."""

import difflib
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import cast, get_args

from pytest_agentlab.basics.encodings import read_text
from pytest_agentlab.classroom.tables import Table, plain, read_table, write_table
from pytest_agentlab.reports.grades import Override, Standing, StudentRow, number

GRADES, OVERRIDES = "grades.csv", "overrides.csv"
_COLUMNS = ("student", "score", "max_score", "status", "late", "lms_id")
_OVERRIDE_COLUMNS = ("student", "score", "reason")


def write_grades(out: Path, rows: Iterable[StudentRow], tasks: Sequence[str]) -> None:
    lines = (
        [
            *(row.student, number(row.score), number(row.max_score), row.status),
            "late" if row.late else "",
            *(row.lms_id, number(row.checks_score), row.answer, row.reason),
            *(number(row.tasks.get(task)) for task in tasks),
        ]
        for row in rows
    )
    titles = [f"task:{task}" for task in tasks]
    write_table(out / GRADES, [[*_COLUMNS, "checks_score", "answer", "reason", *titles], *lines])


def read_grades(out: Path) -> list[StudentRow]:
    """The first six columns, also after Excel has saved them."""
    table, columns = _read(out / GRADES, _COLUMNS)
    rows = []
    for line, cells in table.rows.items():
        student, score, _, status, late, lms_id = (cells[column] for column in columns)
        if status not in get_args(Standing):
            raise table.error(line, f"{status!r} is not a status")
        points = table.number(line, columns[1]) if score else None
        most = table.number(line, columns[2])
        rows.append(StudentRow(student, points, most, cast(Standing, status), bool(late), lms_id))
    return rows


def start_overrides(out: Path) -> None:
    if not (out / OVERRIDES).exists():
        write_table(out / OVERRIDES, [_OVERRIDE_COLUMNS])


def read_overrides(out: Path, students: Collection[str], most: float) -> dict[str, Override]:
    """By student. A row that cannot be applied is an error, since a grade would be wrong."""
    if not (out / OVERRIDES).exists() or not read_text(out / OVERRIDES).strip():
        return {}
    table, (who, score, why) = _read(out / OVERRIDES, _OVERRIDE_COLUMNS)
    found: dict[str, Override] = {}
    for line, cells in table.rows.items():
        if cells[who].startswith("#") and cells[who] not in students:
            continue
        student = _student(table, line, cells[who], students)
        points, beyond = table.number(line, score), cells[len(table.header) :]
        if cells[why].isdigit() or (beyond and why != len(table.header) - 1):
            raise table.error(line, "a comma has split a cell; write 87.5, or quote the cell")
        if points > most:
            raise table.error(line, f"{number(points)} is above the maximum, {number(most)}")
        override = Override(round(points, 4), ", ".join([cells[why], *beyond]))
        if found.setdefault(student, override).score != override.score:
            raise table.error(line, f"{student} already has another score above")
    return found


def _read(path: Path, names: Sequence[str]) -> tuple[Table, list[int]]:
    wanted = f"a table with the columns {', '.join(names)}"
    table = read_table(path, wanted, lambda cells, _: {*map(plain, names)} <= {*cells})
    return table, [table.column(name) or 0 for name in names]


def loose(name: str) -> str:
    """A name or student number, even after Excel has dropped its leading zeros."""
    return re.sub(r"^'?0*(\d+)([.,]0+)?$", r"\1", plain(name))


def _student(table: Table, line: int, name: str, students: Collection[str]) -> str:
    if name in students:
        return name
    if len(alike := [student for student in students if loose(student) == loose(name)]) == 1:
        return alike[0]
    near = alike or difflib.get_close_matches(name, students, 1)
    advice = f"did you mean {' or '.join(near)}?" if near else f"copy the name from {GRADES}"
    raise table.error(line, f"no student is called {name!r}; {advice}")
