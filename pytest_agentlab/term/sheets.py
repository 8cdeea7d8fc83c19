"""grades.csv: a row for each student."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast, get_args

from pytest_agentlab.reports.grades import Standing, StudentRow, number
from pytest_agentlab.term.tables import plain, read_table, write_table

GRADES = "grades.csv"
_COLUMNS = ("student", "score", "max_score", "status", "late", "lms_id")


def write_grades(out: Path, rows: Sequence[StudentRow], tasks: Sequence[str]) -> None:
    """The last columns are there only if the class has a use for them."""
    extras = {
        "by_hand": [number(row.by_hand) for row in rows],
        "late_penalty": [number(row.penalty or None) for row in rows],
        "name": [row.name for row in rows],
        "id": [row.id for row in rows],
        "group": [row.group for row in rows],
    }
    extras = {title: cells for title, cells in extras.items() if any(cells)}
    lines = (
        [
            *(row.student, number(row.score), number(row.max_score), row.status),
            "late" if row.late else "",
            *(row.lms_id, number(row.checks_score), row.answer, row.reason),
            *(number(row.tasks.get(task)) for task in tasks),
            *(cells[index] for cells in extras.values()),
        ]
        for index, row in enumerate(rows)
    )
    titles = ["checks_score", "answer", "reason", *(f"task:{task}" for task in tasks), *extras]
    write_table(out / GRADES, [[*_COLUMNS, *titles], *lines])


def read_grades(out: Path) -> list[StudentRow]:
    """The first six columns, also after Excel has saved them."""
    wanted = f"a table with the columns {', '.join(_COLUMNS)}"
    table = read_table(out / GRADES, wanted, lambda cells, _: {*map(plain, _COLUMNS)} <= {*cells})
    columns, rows = [table.column(name) or 0 for name in _COLUMNS], []
    for line, cells in table.rows.items():
        student, score, _, status, late, lms_id = (cells[column] for column in columns)
        if status not in get_args(Standing):
            raise table.error(line, f"{status!r} is not a status")
        points = table.number(line, columns[1]) if score else None
        most = table.number(line, columns[2])
        rows.append(StudentRow(student, points, most, cast(Standing, status), bool(late), lms_id))
    return rows
