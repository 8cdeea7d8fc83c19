"""Filling in the instructor's own Canvas gradebook or Moodle worksheet from a graded class."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.text import printable
from pytest_agentlab.classroom.sheets import GRADES, OVERRIDES, loose, read_grades, read_overrides
from pytest_agentlab.classroom.tables import Table, plain, read_table, write_table
from pytest_agentlab.reports.grades import StudentRow, number

_CANVAS_NAMES = ("Student", "LastName", "FirstName")
_CANVAS_KEYS = ("ID", "SIS User ID", "SIS Login ID", "Integration ID")
_CANVAS_PEOPLE = (*_CANVAS_NAMES, *_CANVAS_KEYS, "Root Account", "Section")
_ASSIGNMENT = re.compile(r"(.*?)\s*\((\d+)\)")
_PARTICIPANT = re.compile(r"[^\d,;\t|]+?\s*(\d+)")
_NUMBER = re.compile(r"\d+([.,]\d+)?")


@dataclass
class Filled:
    column: str
    count: int = 0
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


def fill_canvas(results: Path, gradebook: Path, out: Path, column: str | None = None) -> Filled:
    """Write only this assignment and only new grades, since Canvas imports every cell."""
    wanted = "a Canvas gradebook, whose columns begin Student, ID"
    table = read_table(gradebook, wanted, lambda cells, _: _is_canvas(set(cells)))
    people = sorted(i for i in map(table.column, _CANVAS_PEOPLE) if i is not None)
    id, target = table.column("ID") or 0, _assignment(table, column)
    name = [i for i in map(table.column, _CANVAS_NAMES) if i is not None]
    keys = [i for i in map(table.column, _CANVAS_KEYS) if i is not None]
    names = {n: ", ".join(row[i] for i in name) for n, row in table.rows.items() if row[id]}
    # Points Possible, in whichever language, is the last row before the students.
    possible = [line for line in table.rows if line < min(names, default=0)][-1:]
    possible = [
        line
        for line in possible
        if any(table.rows[line][i] for i in name) or _NUMBER.fullmatch(table.rows[line][target])
    ]
    most = table.number(possible[0], target) if possible and table.rows[possible[0]][target] else 0
    lines = _index({n: [table.rows[n][id]] for n in names})

    def by_id(row: StudentRow) -> list[int] | None:
        lms, _, known = row.lms_id.partition(":")
        return lines.get(known, [])[:1] if lms == "canvas" else None

    others = {n: [table.rows[n][i] for i in keys] for n in names}
    filled, changed = _fill(
        _Book(table, target, names, by_id, others, lambda _: most), results, out
    )
    rows = [table.header, *(table.rows[line] for line in sorted([*possible, *changed]))]
    write_table(out, ([row[i] for i in (*people, target)] for row in rows))
    return filled


def fill_moodle(results: Path, worksheet: Path, out: Path, column: str | None = None) -> Filled:
    """Keep every row and column. Moodle translates the headers, so English ones are optional."""
    wanted = "a Moodle grading worksheet, whose rows begin Participant 1234"
    table = read_table(worksheet, wanted, _is_moodle)
    target, id = _grade_column(table, column), table.column("Identifier") or 0
    ids = {n: _PARTICIPANT.fullmatch(plain(row[id])) for n, row in table.rows.items()}
    lines = _index({n: [found[1]] for n, found in ids.items() if found})
    name, most = table.column("Full name") or id + 1, table.column("Maximum Grade") or target + 1
    names = {n: table.rows[n][name] for n, found in ids.items() if found}
    groups = table.column("Group", "小组", "Gruppe", "Groupe", "Grupo")
    members = _index({n: [table.rows[n][groups]] for n in names}) if groups else {}

    def by_id(row: StudentRow) -> list[int] | None:
        lms, _, known = row.lms_id.partition(":")
        who = row.student.removesuffix(f"_{known}")
        if lms != "moodle":
            return None
        # A team's download has the group's id, which may well be some participant's too.
        for line in lines.get(known, []):
            blind = table.rows[line][id].removesuffix(known)
            for spelling in (names[line], blind):
                if all(word in "".join(_words(who)) for word in _words(spelling)):
                    return [line]
        return members.get(loose(who), [])

    def maximum(line: int) -> float | None:
        return table.number(line, most) if any(table.rows[line][most : most + 1]) else None

    others = {n: [c for i, c in enumerate(table.rows[n]) if i not in (target, most)] for n in names}
    filled, _ = _fill(_Book(table, target, names, by_id, others, maximum), results, out)
    write_table(out, [table.header, *table.rows.values()])
    return filled


def _fill(book: _Book, results: Path, out: Path) -> tuple[Filled, list[int]]:
    """Enter the scores into the book's table. Also returns the lines that have one."""
    table = book.table
    for kept in (table.path, results / GRADES, results / OVERRIDES):
        if out.exists() and kept.exists() and out.samefile(kept):
            raise InputError(f"--out would overwrite {kept}; choose another name")
    for line in book.names:
        if len(table.rows[line]) > len(table.header):
            raise table.error(line, "this row has more cells than the header")
    filled, changed = Filled(table.header[book.column]), []
    matches, remarks = _match(book, _graded_class(results)), filled.remarks
    if not any(lines for _, lines in matches):
        raise InputError(f"nobody in {results} is in {table.path}; is it this assignment's file?")
    for row, lines in matches:
        if not lines:
            remarks["Did not match any single row"].append(row.student)
        elif row.score is None:
            remarks["Not graded, so left as they were"].append(row.student)
        for line in lines if row.score is not None else ():
            most, old = book.most(line) or row.max_score, table.rows[line][book.column]
            if plain(old) == "ex":
                remarks["Excused, so left as they were"].append(row.student)
                continue
            new = number(round((row.score or 0) * most / (row.max_score or 1), 2))
            table.rows[line][book.column] = new
            changed.append(line)
            if not book.most(line):
                remarks["Not scaled"] = ["the gradebook gives no maximum"]
            elif most != row.max_score:
                remarks["Scaled"] = [f"from {number(row.max_score)} to {number(most)} points"]
            if old and not (_NUMBER.fullmatch(old) and float(old.replace(",", ".")) == float(new)):
                remarks["Replaced an earlier grade"].append(f"{row.student}: {old} -> {new}")
            if row.status == "review":
                remarks["Filled in, but flagged for review"].append(row.student)
            if row.late:
                remarks["Late (nothing was deducted)"].append(row.student)
    matched = {line for _, lines in matches for line in lines}
    if absent := [name for line, name in book.names.items() if line not in matched]:
        remarks["In the gradebook, with no matching submission"] = absent
    filled.count = len(changed)
    return filled, changed


def _graded_class(results: Path) -> list[StudentRow]:
    if not (results / GRADES).exists():
        raise InputError(f"{results} has no {GRADES}; run `agentlab grade` to its end first")
    rows = read_grades(results)
    scores = {row.student: row.score for row in rows}
    most = max((row.max_score for row in rows), default=0)
    for student, override in read_overrides(results, scores, most).items():
        if number(scores[student]) != number(override.score):
            raise InputError(f"{OVERRIDES} has changed since {GRADES}; run `agentlab grade` again")
    return rows


def _match(book: _Book, rows: list[StudentRow]) -> list[tuple[StudentRow, list[int]]]:
    """Each student's lines. A name that fits two lines, or a line that fits two, is no match."""
    mailboxes = {n: [key.partition("@")[0] for key in keys] for n, keys in book.keys.items()}
    by_key = _index({n: keys + mailboxes[n] for n, keys in book.keys.items()})
    by_name = _index({n: _spellings(name) for n, name in book.names.items()})
    matches = []
    for row in rows:
        if (lines := book.by_id(row)) is None:
            who = row.student.rpartition("_")[0] if row.lms_id else row.student
            lines = by_key.get(loose(who)) or by_name.get(loose("".join(_words(who))), [])
            lines = lines if len(lines) == 1 else []
        matches.append((row, lines))
    claims = Counter(line for _, lines in matches for line in lines)
    return [(row, [line for line in lines if claims[line] == 1]) for row, lines in matches]


def _index(keys: dict[int, list[str]]) -> dict[str, list[int]]:
    lines = defaultdict(list)
    for line, texts in keys.items():
        for key in {*map(loose, texts)} - {""}:
            lines[key].append(line)
    return lines


def _words(name: str) -> list[str]:
    return re.findall(r"\w+", plain(name))


def _spellings(name: str) -> list[str]:
    """With the family name first or last."""
    words = _words(name)
    return ["".join(words[start:] + words[:start]) for start in range(len(words))]


def _is_canvas(titles: set[str]) -> bool:
    return "id" in titles and bool(titles & {"student", "lastname"})


def _is_moodle(cells: list[str], following: list[str]) -> bool:
    first = next(filter(None, following), "")
    return "identifier" in cells or (len(cells) > 4 and bool(_PARTICIPANT.fullmatch(first)))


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
    for index in range(3, len(table.header)) if name is None else ():
        values = {row[index] for row in table.rows.values()}
        if len(values) == 1 and _NUMBER.fullmatch(values.pop()):
            after = {cell for row in table.rows.values() for cell in row[index + 1 : index + 2]}
            if not any(map(_NUMBER.fullmatch, after)):
                return index - 1
    titles = printable("; ".join(table.header))
    raise InputError(f"name the grade's column in {table.path} with --column: {titles}")
