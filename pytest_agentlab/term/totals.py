"""Joining the labs of a term into one weighted table."""

from collections import Counter
from collections.abc import Iterator

from pytest_agentlab.reports.grades import StudentRow, number
from pytest_agentlab.term.names import squeezed, without_id

LAST_COLUMNS = ["total_percent", "remarks"]


def term_table(labs: dict[str, list[StudentRow]], weights: dict[str, float]) -> list[list[str]]:
    """A lab with no score counts as 0. The total is left empty while a score is held back."""
    students: dict[str, dict[str, StudentRow]] = {}
    for lab, rows in labs.items():
        for key, row in _keyed(rows):
            students.setdefault(key, {})[lab] = row
    table = []
    for own in students.values():
        scored = {lab: row for lab, row in own.items() if row.score is not None}
        shares = [weights[lab] * (r.score or 0) / (r.max_score or 1) for lab, r in scored.items()]
        total = round(100 * sum(shares) / sum(weights.values()), 2)
        held = [lab for lab, row in own.items() if row.held]
        remarks = [f"{lab}: no score" for lab in labs if lab not in scored]
        remarks += [f"{lab}: to review" for lab, row in own.items() if row.status == "review"]
        last = list(own.values())[-1]
        scores = [number(own[lab].score) if lab in own else "" for lab in labs]
        cells = [last.student, last.name, last.id, *scores, "" if held else number(total)]
        table.append([*cells, "; ".join(remarks)])
    return [
        ["student", "name", "id", *labs, *LAST_COLUMNS],
        *sorted(table, key=lambda row: row[0].casefold()),
    ]


def _keyed(rows: list[StudentRow]) -> Iterator[tuple[str, StudentRow]]:
    """Moodle gives a student another id in each assignment, so there the name has to do."""
    names = [squeezed(row.name or without_id(row.student, row.lms_id)) for row in rows]
    counts = Counter(names)
    for name, row in zip(names, rows, strict=True):
        if row.id:
            yield f"id {row.id}", row
        elif row.lms_id.startswith("moodle:") or row.name:
            yield (f"name {name}" if counts[name] == 1 else f"unknown {id(row)}"), row
        else:
            yield (row.lms_id if row.lms_id.partition(":")[2].isdigit() else row.student), row
