"""Who is in the class: the roster, if there is one, joined with those who handed something in."""

import difflib
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.term.attempts import Attempt
from pytest_agentlab.term.names import Directory, folder_name, loose, squeezed, without_id
from pytest_agentlab.term.tables import Table, plain, read_table, write_table

ROSTER = "roster.csv"
UNLISTED = f"Matches no single line of the roster: give their login or lms_id in {ROSTER}."
_NAME = ("name", "full name", "student", "姓名", "全名")
_FIRST, _LAST = ("first name", "firstname"), ("last name", "lastname", "surname")
_ID = ("student id", "student number", "id number", "sis user id", "orgdefinedid", "学号", "id")
_KEYS = ("username", "login", "sis login id", "email", "email address", "邮箱", "用户名")
_GROUP = ("group", "team", "小组", "组别")
_LMS_ID = ("lms id", "canvas id", "identifier")
_TIME = ("handed in", "last modified (submission)")


@dataclass(eq=False)
class Person:
    student: str
    name: str = ""
    id: str = ""
    group: str = ""
    keys: list[str] = field(default_factory=list)  # logins and email addresses
    lms_number: str = ""  # from a column that is known to hold the platform's id
    handed_in: str = ""  # as Moodle's worksheet gives it
    folder: str = ""
    senders: list[str] = field(default_factory=list)
    lms_id: str = ""
    attempts: list[Attempt] = field(default_factory=list)  # of the whole group, the newest last
    doubt: str = ""

    @property
    def newest(self) -> Attempt | None:
        return self.attempts[-1] if self.attempts else None


def read_roster(path: Path) -> list[Person]:
    """A roster of the instructor's own, a Canvas gradebook, or a Moodle worksheet."""
    titles = {*_NAME, *_LAST, *_ID}
    table = read_table(
        path, "a roster, with a column called name or id", lambda row, _: bool(titles & {*row})
    )
    is_canvas = table.column("sis user id", "sis login id", "section") is not None
    is_canvas = is_canvas and table.column("student", "lastname") is not None
    people: dict[str, Person] = {}
    for line, row in table.rows.items():
        person = _person(table, row, is_canvas)
        if person.name == "Points Possible" or (is_canvas and not person.lms_number):
            continue
        if (
            not person.student
            or people.setdefault(loose(person.id) or person.student, person) is not person
        ):
            raise table.error(line, "every student needs an id or a name that nobody else has")
    return list(people.values())


def _person(table: Table, row: list[str], is_canvas: bool) -> Person:
    def cell(*titles: str) -> str:
        column = table.column(*titles)
        return "" if column is None else " ".join(row[column].split())

    name = cell(*_NAME) or f"{cell(*_FIRST)} {cell(*_LAST)}".strip()
    lms_number = re.sub(r"^\D*", "", cell(*_LMS_ID, "id") if is_canvas else cell(*_LMS_ID))
    keys = [key for title in _KEYS for key in cell(title).split()]
    id = cell(*_ID).lstrip("#")
    student = "_".join(filter(None, [name, id or lms_number]))
    group = "" if plain(cell(*_GROUP)) == "default group" else cell(*_GROUP)
    return Person(student, name, id, group, keys, lms_number, cell(*_TIME).strip("-"))


def keep_roster(folder: Path, roster: list[Person]) -> None:
    rows = [[p.name, p.id, p.group, " ".join(p.keys), p.lms_number] for p in roster]
    write_table(folder / ROSTER, [["name", "id", "group", "login", "lms_id"], *rows])


def people_of(folder: Path, attempts: list[Attempt]) -> "People":
    return People(read_roster(folder / ROSTER) if (folder / ROSTER).exists() else [], attempts)


class People:
    def __init__(self, roster: list[Person], attempts: list[Attempt]) -> None:
        self.has_roster = bool(roster)
        self._groups: dict[str, list[Person]] = defaultdict(list)
        for person in (each for each in roster if each.group):
            self._groups[squeezed(person.group)].append(person)
        self._aliases: dict[str, list[Person]] = {a.sender: [] for a in attempts}  # if all removed
        self.everyone = list(roster)
        sent = defaultdict(list)
        for attempt in (each for each in attempts if not each.removed):
            sent[attempt.sender].append(attempt)
        self._assign(roster, sent)
        self.everyone.sort(key=lambda person: (person.student.casefold(), person.student))
        taken: set[str] = set()
        for person in self.everyone:
            person.folder = folder_name(person.student, taken)
            person.attempts = in_order(person.attempts)
        self._aliases |= {members[0].group: members for members in self._groups.values()}
        self._aliases |= {person.id: [person] for person in roster if person.id}
        self._aliases |= {person.student: [person] for person in self.everyone}
        self._loosely: dict[str, list[list[Person]]] = defaultdict(list)
        for alias, found in (*self._aliases.items(), *((p.name, [p]) for p in roster if p.name)):
            if found not in self._loosely[loose(alias)]:
                self._loosely[loose(alias)].append(found)

    @property
    def known(self) -> set[str]:
        """Names and ids that tell how to read an entry's name where it reads two ways."""
        groups = {re.sub(r"\W", "", person.group.lower()) for person in self.everyone}
        ids = {
            key
            for p in self.everyone
            for key in (p.lms_number, p.lms_id.partition(":")[2], *p.keys)
        }
        return {*self._aliases, *groups, *ids} - {""}

    def called(self, name: str) -> list[Person]:
        """The student, or the members of the group, that staff mean by `name`."""
        if name in self._aliases:
            return self._aliases[name]
        if len(alike := self._loosely.get(loose(name), [])) == 1:
            return alike[0]
        near = [each[0].student for each in alike if each]
        near = near or difflib.get_close_matches(name, self._aliases, 1)
        advice = f"did you mean {' or '.join(near)}?" if near else "copy the name from grades.csv"
        raise InputError(f"no student is called {name!r}; {advice}")

    def _assign(self, roster: list[Person], sent: dict[str, list[Attempt]]) -> None:
        names = {line: person.name for line, person in enumerate(roster)}
        directory = Directory(names, {n: [p.id, *p.keys] for n, p in enumerate(roster)})
        numbers = {
            person.lms_number: line for line, person in enumerate(roster) if person.lms_number
        }
        ids = {
            sender: next((a.lms_id for a in own if a.lms_id), "") for sender, own in sent.items()
        }
        lines = {}
        for sender, lms_id in ids.items():
            who, number = without_id(sender, lms_id), lms_id.partition(":")[2]
            if squeezed(who) not in self._groups:
                found = directory.find(who)
                if number in numbers and lms_id.startswith(("canvas:", "moodle:")):
                    found = [numbers[number]]
                elif found[1:]:
                    found = [line for line in found if line in directory.by_key(number)]
                if len(found) == 1:
                    lines[sender] = found[0]
        # Two accounts that fit one line are two people, and we cannot tell which is listed.
        accounts = Counter(line for sender, line in lines.items() if ids[sender])
        for sender, lms_id in ids.items():
            members = self._groups.get(squeezed(without_id(sender, lms_id)), [])
            if sender in lines and not (lms_id and accounts[lines[sender]] > 1):
                person = roster[lines[sender]]
            elif members:
                self._aliases[sender] = members
                for member in members:
                    member.attempts += sent[sender]
                continue
            else:
                person = Person(sender, doubt=UNLISTED if roster else "")
                self.everyone.append(person)
            person.senders.append(sender)
            person.lms_id = person.lms_id or lms_id
            self._aliases[sender] = [person]
            for member in self._groups[squeezed(person.group)] if person.group else [person]:
                member.attempts += sent[sender]


def in_order(attempts: list[Attempt]) -> list[Attempt]:
    """By the platform's times or upload ids if all have one, and else in the order they came."""
    if all(attempt.time for attempt in attempts):
        return sorted(attempts, key=lambda each: (each.time, each.run, each.number))
    if all(attempt.upload for attempt in attempts):
        return sorted(attempts, key=lambda each: (each.upload, each.run))
    return sorted(attempts, key=lambda each: (each.run, each.time, each.upload, each.number))
