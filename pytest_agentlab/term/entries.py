"""What staff type: overrides, marks and deadlines, in three plain CSV files.

Beside them we remember the attempt and the maximum that each row was given for.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pytest_agentlab.basics.encodings import read_text
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.reports.grades import number
from pytest_agentlab.term.attempts import Results, recall, write_json
from pytest_agentlab.term.deadlines import read_time
from pytest_agentlab.term.roster import People, Person
from pytest_agentlab.term.tables import Table, plain, read_table, write_table

OVERRIDES, MARKS, DEADLINES = "overrides.csv", "marks.csv", "deadlines.csv"
COLUMNS = {
    OVERRIDES: ("student", "score", "reason"),
    MARKS: ("student", "item", "points", "comment", "private_note"),
    DEADLINES: ("student", "due", "handed_in", "reason"),
}
_GIVEN = "given.json"


@dataclass
class Entry:
    """One row, with its cells by the titles in `COLUMNS`."""

    sheet: str
    line: int
    cells: dict[str, str]
    points: float | None = None
    stale: str = ""  # why it needs to be confirmed

    @property
    def item(self) -> str:
        return self.cells.get("item", "")

    @property
    def key(self) -> str:
        """Stays the same when only words are changed, or a spreadsheet writes 5.0 for 5."""
        time = self.cells.get("handed_in")
        return json.dumps(
            [self.sheet, plain(self.cells["student"]).lstrip("0"), self.item, self.points, time]
        )


def read_sheet(path: Path) -> Table:
    columns = COLUMNS[path.name]
    if not path.exists() or not read_text(path).strip():
        return Table(path, list(columns), {})
    wanted = f"a table with the columns {', '.join(columns)}"
    return read_table(path, wanted, lambda cells, _: {*map(plain, columns[:3])} <= {*cells})


def start_sheets(folder: Path) -> None:
    for name, columns in COLUMNS.items():
        if not (folder / name).exists():
            write_table(folder / name, [columns])


def read_entries(folder: Path, sheet: str) -> Iterator[tuple[Table, Entry]]:
    table = read_sheet(folder / sheet)
    columns = {title: table.column(title) for title in COLUMNS[sheet]}
    for line, row in table.rows.items():
        cells = {title: "" if at is None else row[at] for title, at in columns.items()}
        if not cells["student"].startswith("# ") and cells["student"] != "#":
            yield table, _entry(table, line, Entry(sheet, line, cells))


def _entry(table: Table, line: int, entry: Entry) -> Entry:
    cells, beyond = entry.cells, table.rows[line][len(table.header) :]
    if entry.sheet == OVERRIDES:
        entry.points = round(table.number(line, table.column("score") or 0), 4)
        is_last = table.column("reason") == len(table.header) - 1
        if cells["reason"].isdigit() or (beyond and not is_last):
            raise table.error(line, "a comma has split a cell; write 87.5, or quote the cell")
        cells["reason"] = ", ".join([cells["reason"], *beyond])
    elif beyond or cells.get("comment", "").isdigit():
        raise table.error(line, "a comma has split a cell; write 7.5, or quote the cell")
    elif cells.get("points"):
        entry.points = round(table.number(line, table.column("points") or 0, signed=True), 4)
    try:
        cells |= {t: read_time(cells[t]) for t in ("due", "handed_in") if cells.get(t)}
    except InputError as error:
        raise table.error(line, str(error)) from None
    return entry


def entries_of(
    results: Results, people: People, *, strict: bool = True
) -> dict[Person, list[Entry]]:
    """Each person's rows. One that cannot be applied is an error, since a grade would be wrong.

    A row that is seen for the first time is tied to the newest attempt. Without `strict`, only
    that is done, and rows of unknown students are left for later.
    """
    path = results.folder / _GIVEN
    before, given, found = recall(path), {}, defaultdict[Person, list[Entry]](list)
    for table, entry in (pair for name in COLUMNS for pair in read_entries(results.folder, name)):
        try:
            persons = people.called(entry.cells["student"])
            if strict:
                check(entry, results)
                for person in persons:
                    _check_unique(entry, found[person], person)
        except InputError as error:
            if strict and not (entry.cells["student"].startswith("#") and "called" in str(error)):
                raise table.error(entry.line, str(error)) from None
            persons = []
        newest = persons[0].newest if persons else None
        now = [newest.id if newest else "", results.max_score]
        if persons or entry.key in before:
            attempt, most = given[entry.key] = before.get(entry.key, now)
            if entry.sheet != DEADLINES or entry.cells["handed_in"]:
                entry.stale = _staleness(entry, attempt != now[0], most, results.max_score)
        for person in persons:
            found[person].append(entry)
    if given != before:
        write_json(path, given)
    return found


def check(entry: Entry, results: Results) -> None:
    tasks, by_hand = (
        [task["id"] for task in results.settings.lab["tasks"]],
        results.settings.hand_marked,
    )
    if entry.item and entry.item not in (*tasks, *by_hand):
        raise InputError(
            f"there is no item {entry.item!r}; use {', '.join([*by_hand, *tasks])}, or none"
        )
    most = by_hand.get(entry.item, results.max_score)
    if entry.points is not None and abs(entry.points) > most:
        raise InputError(f"{number(entry.points)} is above the maximum, {number(most)}")
    if entry.item in by_hand and (entry.points or 0) < 0:
        raise InputError(f"{entry.item} takes points from 0 to {number(most)}")


def confirm(results: Results, entries: list[Entry]) -> None:
    """Forget what these rows were given for, so that they are tied to what holds now."""
    path, keys = results.folder / _GIVEN, {entry.key for entry in entries}
    write_json(path, {key: stamp for key, stamp in recall(path).items() if key not in keys})


def _check_unique(entry: Entry, earlier: list[Entry], person: Person) -> None:
    """A member's own row may stand beside the group's, and then takes its place."""
    for other in earlier:
        if (other.sheet, other.item) != (entry.sheet, entry.item):
            continue
        to_group = [plain(each.cells["student"]) == plain(person.group) for each in (entry, other)]
        is_repeat = entry.sheet == OVERRIDES and entry.points == other.points
        if to_group[0] == to_group[1] and not is_repeat:
            raise InputError(
                f"{person.student} already has another score above, on line {other.line}"
            )


def _staleness(entry: Entry, other_attempt: bool, most: float, most_now: float) -> str:
    what = {OVERRIDES: "The override", DEADLINES: "The time in deadlines.csv"}.get(entry.sheet)
    what = what or f"The mark on {entry.item or 'the whole lab'}"
    if other_attempt:
        return f"{what} was given for another attempt; confirm or change it."
    if most != most_now and entry.points is not None:
        return f"{what} was given when the maximum was {number(most)}; confirm or change it."
    return ""
