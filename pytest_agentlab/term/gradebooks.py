"""Filling in the instructor's own Canvas gradebook or Moodle worksheet from a graded class."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path

from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.text import printable
from pytest_agentlab.reports.grades import StudentRow, number
from pytest_agentlab.term.feedback import comments_html
from pytest_agentlab.term.names import Directory, index, squeezed, without_id, words
from pytest_agentlab.term.tables import Table, plain, read_table, write_table

_CANVAS_NAMES = ("Student", "LastName", "FirstName")
_CANVAS_KEYS = ("ID", "SIS User ID", "SIS Login ID", "Integration ID")
_CANVAS_PEOPLE = (*_CANVAS_NAMES, *_CANVAS_KEYS, "Root Account", "Section")
_ASSIGNMENT = re.compile(r"(.*?)\s*\((\d+)\)")
_PARTICIPANT = re.compile(r"[^\d,;\t|]+?\s*(\d+)")
_OUR_COMMENTS = re.compile(r'<div class="agentlab">.*?</div>', re.DOTALL)
_NO = ("no", "否", "nein", "non")
_LATE = re.compile(r"\blate\b|迟|晚")
_NUMBER = re.compile(r"\d+([.,]\d+)?")


@dataclass
class Filled:
    column: str
    rows: dict[int, StudentRow] = field(default_factory=dict)  # by the line that got its grade
    participants: dict[str, StudentRow] = field(default_factory=dict)  # the same, by Moodle's id
    remarks: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


@dataclass(frozen=True)
class _Book:
    """An LMS's table, and how to find a student in it."""

    table: Table
    column: int
    names: dict[int, str]  # of the students, by line
    by_id: Callable[[StudentRow], list[int] | None]  # None for one who did not come from this LMS
    keys: dict[int, list[str]]  # whatever else a student's folder may be named after
    most: Callable[[int], float | None]
    locked: Collection[int] = ()
    late: Collection[int] = ()


def fill_canvas(
    rows: list[StudentRow], gradebook: Path, out: Path, column: str | None = None
) -> Filled:
    """Write only this assignment and only new grades, since Canvas imports every cell."""
    if {row.lms_id for row in rows} - {""} == {"canvas:anonymous"}:
        raise InputError(
            "these submissions are anonymous, and Canvas takes no CSV for an anonymous assignment; "
            "type the scores of grades.csv into SpeedGrader"
        )
    wanted = "a Canvas gradebook, whose columns begin Student, ID"
    table = read_table(gradebook, wanted, lambda cells, _: _is_canvas(set(cells)))
    people = sorted(i for i in map(table.column, _CANVAS_PEOPLE) if i is not None)
    id, target = table.column("ID") or 0, _assignment(table, column)
    name = [i for i in map(table.column, _CANVAS_NAMES) if i is not None]
    keys = [i for i in map(table.column, _CANVAS_KEYS) if i is not None]
    names = {n: ", ".join(row[i] for i in name) for n, row in table.rows.items() if row[id]}
    # Points Possible, in whichever language, is the last row before the students.
    first = min(names, default=0)
    possible = [line for line in table.rows if line < first][-1:]
    possible = [
        line
        for line in possible
        if any(table.rows[line][i] for i in name) or _NUMBER.fullmatch(table.rows[line][target])
    ]
    most = table.number(possible[0], target) if possible and table.rows[possible[0]][target] else 0
    lines = index({n: [table.rows[n][id]] for n in names})

    def by_id(row: StudentRow) -> list[int] | None:
        lms, _, known = row.lms_id.partition(":")
        return lines.get(known, [])[:1] if lms == "canvas" else None

    others = {n: [table.rows[n][i] for i in keys] for n in names}
    filled = _fill(_Book(table, target, names, by_id, others, lambda _: most), rows)
    kept = [table.header, *(table.rows[line] for line in sorted([*possible, *filled.rows]))]
    write_table(out, ([row[i] for i in (*people, target)] for row in kept))
    return filled


def fill_moodle(
    rows: list[StudentRow], worksheet: Path, out: Path, column: str | None = None
) -> Filled:
    """Keep every row and column. Moodle translates the headers, so English ones are optional."""
    wanted = "a Moodle grading worksheet, whose rows begin Participant 1234"
    table = read_table(worksheet, wanted, _is_moodle, exact=True)
    target, id = _grade_column(table, column), table.column("Identifier") or 0
    ids = {n: _PARTICIPANT.fullmatch(plain(row[id])) for n, row in table.rows.items()}
    lines = index({n: [found[1]] for n, found in ids.items() if found})
    name, most = table.column("Full name") or id + 1, table.column("Maximum Grade") or target + 1
    names = {n: table.rows[n][name] for n, found in ids.items() if found}
    groups = table.column("Group", "小组", "Gruppe", "Groupe", "Grupo")
    members = index({n: [squeezed(table.rows[n][groups])] for n in names}) if groups else {}

    def by_id(row: StudentRow) -> list[int] | None:
        lms, _, known = row.lms_id.partition(":")
        who = row.student.removesuffix(f"_{known}")
        if lms != "moodle":
            return None
        # A team's download has the group's id, which may well be some participant's too.
        for line in lines.get(known, []):
            blind = table.rows[line][id].removesuffix(known)
            for spelling in (names[line], blind):
                if all(word in "".join(words(who)) for word in words(spelling)):
                    return [line]
        return members.get(squeezed(who), [])

    def maximum(line: int) -> float | None:
        return table.number(line, most) if any(table.rows[line][most : most + 1]) else None

    others = {n: [c for i, c in enumerate(table.rows[n]) if i not in (target, most)] for n in names}
    locked = [
        n for n in names if plain(_cell(table, n, "Grade can be changed", "可以修改成绩")) in _NO
    ]
    late = [n for n in names if _LATE.search(_cell(table, n, "Status", "状态"))]
    filled = _fill(_Book(table, target, names, by_id, others, maximum, {*locked}, {*late}), rows)
    filled.participants = {
        found[1]: filled.rows[n] for n, found in ids.items() if found and n in filled.rows
    }
    _add_comments(table, filled)
    if filled.rows:
        filled.remarks["When you upload"] = [
            "the worksheet goes before a feedback zip",
            'after the first time, tick "Allow updating records that have been modified more '
            'recently in Moodle than in the spreadsheet", or Moodle skips them without a word',
        ]
    write_table(out, [table.header, *table.rows.values()], exact=True)
    return filled


def _cell(table: Table, line: int, *titles: str) -> str:
    column = table.column(*titles)
    return "" if column is None else table.rows[line][column]


def _add_comments(table: Table, filled: Filled) -> None:
    """Ours follow what a teacher has typed in Moodle, and replace only our own earlier ones."""
    column = table.column("Feedback comments", "反馈评语", "评语")
    for line, row in filled.rows.items():
        comments = comments_html(row)
        if column is not None:
            typed = _OUR_COMMENTS.sub("", table.rows[line][column])
            table.rows[line][column] = typed + (
                f'<div class="agentlab">{comments}</div>' if comments else ""
            )
        elif comments:
            filled.remarks["Comments left out, as the worksheet has no column for them"].append(
                row.student
            )


def _fill(book: _Book, rows: list[StudentRow]) -> Filled:
    """Enter the scores into the book's table."""
    table = book.table
    for line in book.names:
        if len(table.rows[line]) > len(table.header):
            raise table.error(line, "this row has more cells than the header")
    filled = Filled(table.header[book.column])
    matches, remarks = _match(book, rows), filled.remarks
    if not any(lines for _, lines in matches):
        raise InputError(
            f"none of the graded students is in {table.path}; is it this assignment's file?"
        )
    for row, lines in matches:
        if not lines:
            remarks["Did not match any single row"].append(row.student)
        elif row.score is None:
            remarks["Not graded, so left as they were"].append(row.student)
        elif row.held:
            remarks["Left out until staff have looked"].append(f"{row.student}: {row.reason}")
        for line in lines if row.score is not None and not row.held else ():
            most, old = book.most(line) or row.max_score, table.rows[line][book.column].strip()
            if plain(old) == "ex":
                remarks["Excused, so left as they were"].append(row.student)
                continue
            if line in book.locked:
                remarks["Locked, so left as they were"].append(row.student)
                continue
            new = number(round((row.score or 0) * most / (row.max_score or 1), 2))
            table.rows[line][book.column] = new
            filled.rows[line] = row
            if not book.most(line):
                remarks["Not scaled"] = ["the gradebook gives no maximum"]
            elif most != row.max_score:
                remarks["Scaled"] = [f"from {number(row.max_score)} to {number(most)} points"]
            if old and not (_NUMBER.fullmatch(old) and float(old.replace(",", ".")) == float(new)):
                remarks["Replaced an earlier grade"].append(f"{row.student}: {old} -> {new}")
            if row.status == "review":
                remarks["Filled in, but flagged for review"].append(row.student)
            if row.penalty:
                remarks["Late, with points deducted"].append(
                    f"{row.student}: {number(row.penalty)}"
                )
            elif row.late or line in book.late:
                remarks["Late (nothing was deducted)"].append(row.student)
    matched = {line for _, lines in matches for line in lines}
    if absent := [name for line, name in book.names.items() if line not in matched]:
        remarks["In the gradebook, with no matching submission"] = absent
    return filled


def _match(book: _Book, rows: list[StudentRow]) -> list[tuple[StudentRow, list[int]]]:
    """Each student's lines. A name that fits two lines, or a line that fits two, is no match."""
    directory, matches = Directory(book.names, book.keys), []
    for row in rows:
        if (lines := book.by_id(row)) is None or (not lines and row.name):
            keys = [key for key in (row.id, *row.keys) if key]
            lines = next(filter(None, map(directory.by_key, keys)), None)
            lines = lines or directory.find(row.name or without_id(row.student, row.lms_id))
            lines = lines if len(lines) == 1 else []
        matches.append((row, lines))
    claims = Counter(line for _, lines in matches for line in lines)
    return [(row, [line for line in lines if claims[line] == 1]) for row, lines in matches]


def _is_canvas(titles: set[str]) -> bool:
    return "id" in titles and bool(titles & {"student", "lastname"})


def _is_moodle(cells: list[str], following: list[str]) -> bool:
    first = next(filter(None, following), "")
    return ("identifier" in cells and len(cells) > 1) or (
        len(cells) > 4 and bool(_PARTICIPANT.fullmatch(first))
    )


def _assignment(table: Table, name: str | None) -> int:
    """The column that `name` means, by its title, part of it or its id; or else the only one."""
    found = {
        i: m for i, title in enumerate(table.header) if (m := _ASSIGNMENT.fullmatch(plain(title)))
    }
    fitting = list(found)
    if name is not None:
        exact = [i for i, match in found.items() if plain(name) in (match[0], *match.groups())]
        fitting = exact or [i for i, match in found.items() if plain(name) in match[1]]
    if len(fitting) == 1:
        return fitting[0]
    titles = printable("; ".join(table.header[i] for i in found))
    if not found:
        raise InputError(f"{table.path} has no assignment; create it in Canvas and export again")
    raise InputError(f"choose one of the assignments in {table.path} with --column: {titles}")


def _grade_column(table: Table, name: str | None) -> int:
    if (named := table.column(name or "Grade")) is not None:
        return named
    # In any language the grade comes just before the maximum, which is one number all the way down.
    for place in range(3, len(table.header)) if name is None else ():
        values = {row[place].strip() for row in table.rows.values()}
        if len(values) == 1 and _NUMBER.fullmatch(values.pop()):
            after = {cell for row in table.rows.values() for cell in row[place + 1 : place + 2]}
            if not any(map(_NUMBER.fullmatch, after)):
                return place - 1
    titles = printable("; ".join(table.header))
    raise InputError(f"name the grade's column in {table.path} with --column: {titles}")
