"""Cases for status_report. Any way of shortening passes that keeps to the rules.

Each check looks at one side of the report, such as its order or its names, so a mistake costs once.
"""

import re
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from pytest_agentlab import described, expect, fail, require
from redispatch_checks.databases import insert
from redispatch_checks.names import short

STATUSES = ["pending", "escalated", "passed", "reviewing", "failed"]
LINE = re.compile(r" *(\S+) +(\S+) +(\S+) *")
MOST = 99  # the handout leaves longer reports open


class Case(NamedTuple):
    ids: list
    width: int | None = None  # None for the default
    counts: Sequence = (0, 1, 2, 3)

    @property
    def rows(self):
        counts = self.counts
        return [
            (i, STATUSES[n % 5], counts[n % len(counts)], 900 - n) for n, i in enumerate(self.ids)
        ]

    def __str__(self):
        text = f"width {self.width or 15}, and these ids: "
        text += ", ".join(map(short, self.ids[:7])) or "none"
        return f"{text}, and {len(self.ids) - 7} more" if len(self.ids) > 7 else text


class Line(NamedTuple):
    task_id: str
    name: str
    column: int  # where the status starts
    text: str


def report(lab, database, case):
    """The lines of the answer's report, in its own order, each with the id that it stands for."""
    given, width = str(case), [case.width] if case.width else []
    with described(given):
        lines = lab.status_report(database.db, *width)
    require(
        type(lines) is list and len(lines) == len(case.ids) and {*map(type, lines)} <= {str},
        "The report is a list with one line of text for each task, and no header.",
        input=given,
        expected=f"{len(case.ids)} lines",
        got=lines,
    )
    # A line is matched with its task by status and count, since its name and place may be wrong.
    waiting = {}
    for task_id, status, retry_count, _ in sorted(case.rows):
        waiting.setdefault((status, str(retry_count)), []).append(task_id)
    found = []
    for line in lines:
        fields = LINE.fullmatch(line)
        if not (fields and waiting.get(fields.groups()[1:])):
            reason = "Rule 1: a line is a task's name, status and retry_count, with no line break."
            hint = "Put spaces between all three." if len(line.split()) < 3 else ""
            fail(reason, input=given, got=line, hint=hint)
        found.append(Line(waiting[fields.groups()[1:]].pop(0), fields[1], fields.start(2), line))
    return found


def judge(lab, databases, cases, *sides):
    """Give each case and its report to each function in `sides`."""
    for case in cases:
        lines = report(lab, databases(case.rows), case)
        for side in sides:
            side(case, lines)


def judge_fresh(lab, databases):
    """Two reports on one connection, with a change in between."""
    database = databases([], [("DEV-A", "review-1", "retest")])
    for case in (Case(ALIKE), Case(ALIKE[::-1], counts=(7,))):
        insert(database.ours, case.rows, [])
        with database.untouched("Rule 5: the database was changed.", str(case)):
            report(lab, database, case)


def order(case, lines):
    ids = [line.task_id for line in lines]
    if ids != sorted(ids):
        shown = [line.name for line in lines]
        hint = (
            "Sort by the whole id, and not by its shortened name." if shown == sorted(shown) else ""
        )
        expect(ids, sorted(ids), "The lines are not sorted by id.", input=str(case), hint=hint)


def columns(case, lines):
    for line in lines:
        if line.column != lines[0].column:
            got = [lines[0].text, line.text]
            fail("Rule 1: the statuses do not line up.", input=str(case), got=got)


def names(case, lines):
    width = case.width or 15
    for task_id, name, _, _ in lines:
        given = f"width {width}, and the id {short(task_id)} of {len(task_id)} characters"
        if len(task_id) <= width:
            in_bytes = len(task_id.encode()) > width and "~" in name
            hint = "The width is in characters. Are you counting bytes?" if in_bytes else ""
            expect(name, task_id, "Rule 2: an id that fits is shown whole.", input=given, hint=hint)
        else:
            reason = f"Rule 3: the name has {len(name)} characters."
            hint = (
                "The ~, and any number that you add, count toward the width." if "~" in name else ""
            )
            require(len(name) <= width, reason, input=given, got=name, hint=hint)
            reason = f"Rule 3: a shortened name starts with {task_id[:5]!r}, and holds a ~."
            require(name.startswith(task_id[:5]) and "~" in name, reason, input=given, got=name)


def distinct(case, lines):
    owners = {}
    for task_id, name, _, _ in lines:
        if name in owners:
            reason = f"Rule 4: {short(owners[name])} and {short(task_id)} have the same name."
            fail(reason, input=str(case), got=name)
        owners[name] = task_id


def judge_copycats(lab, databases, case):
    """Add ids that look like the answer's own names, so that a name it makes up may be taken."""
    lines = report(lab, databases(case.rows), case)
    for filler in ("0" * 30, "z" * 30):  # one sorts before the ids of the case, and one after them
        copies = [line.name.replace("~", filler, 1).replace("~", "-") for line in lines]
        ids = list(dict.fromkeys(case.ids + copies))
        judge(lab, databases, [case._replace(ids=ids)], names, distinct)
    for line in lines[1:3]:  # now every id ends as this name does, number and all
        ending = line.name.partition("~")[2].replace("~", "-")
        ids = [task_id + ending for task_id in case.ids[:3]]
        judge(lab, databases, [case._replace(ids=ids)], names, distinct)


def judge_strangers(lab, databases):
    """Put ids into one report that got the same name in different ones, as a short hash allows."""
    owners, twins = {}, []
    for start in range(0, 1000, MOST):
        case = Case([shard(number) for number in range(start, start + MOST)], 10)
        for line in report(lab, databases(case.rows), case):
            if owners.setdefault(line.name, line.task_id) != line.task_id:
                twins += [owners[line.name], line.task_id]
    judge(lab, databases, [Case(list(dict.fromkeys(twins))[:MOST], 10)], names, distinct)


def shard(number):
    return f"TEST-DEV-MIGRATE-SHARD-{number}-OF-THE-ORDERS-DATABASE"


def _around(width, letter="X"):
    """Ids with lengths on both sides of the width. They differ in their first character."""
    lengths = [1, 5, width - 1, width, width + 1, width + 2, 2 * width, 300]
    return [start.ljust(length, letter) for start, length in zip("HGFEDCBA", lengths, strict=True)]


ALIKE = ["DEV-SYNC-DATABASE", "DEV-SYNC-DATABASE-MOBILE", "DEV-SYNC-DATABASE-WEB"]
_SHORT = ["OPS-B", "DEV-A", "dev-a", "A", "WEBDEV-A-LOGIN", "RETEST-DEV-A", "DON'T", "TEST-DEV-A"]
_SIGNS = ["{0}", "100%s", "A\\1", '"B"', "007", "7", "A_B", "A|B", "DEV-10", "DEV-9", "DEV", "DEV!"]
SHORT = [
    Case(_SHORT),
    Case([]),
    Case(_SIGNS),
    Case(_SHORT, counts=(0, 4, 10, 999, 1000, 1234567)),
]
LONG = [
    Case(["DEV-A", "EXACTLY-FIFTEEN", "JUST-OVER-BY-ONE", "TEST-DEV-PAYMENTS-REFUND-ROUNDING"]),
    Case(
        ["RETEST-RETEST-DEV-PAYMENTS", "lower-case-and-long", "A-B-C-D-E-F-G-H-I", "{0}%s\\1'" * 3]
    ),
    *(Case(_around(width), width) for width in (10, 11, 16, 24, 41, 120)),
]
# The handout leaves wide characters open, so these are all one column wide.
_NARROW = [
    Case(_around(width, letter), width) for width, letter in [(10, "é"), (15, "ж"), (15, "𝐀")]
]
NON_ASCII = [
    *_NARROW,
    # These are right whether an answer counts a wide character once or twice.
    Case(["修复登录页面"]),
    Case(["修复登录页面的错误并且重新运行全部测试"]),
    Case(["cafe\N{COMBINING ACUTE ACCENT}"]),
]
SORTED = [
    *SHORT[:3],
    Case([f"DEV-{number}" for number in range(MOST)]),
    Case(["DEV-SYNC-B-DATABASE-1", "DEV-SYNC-A-DATABASE-2", "DEV-SYNC", "DEV-SYNC-Z", "DEV-T"]),
    Case(["é", "z", "É", "f", "Z", "_", "ß", "e", "Ā", "𝐀", "ﬁ"]),
    # Wherever the long id is cut, its name sorts on the wrong side of one of the short ids.
    Case(["A" * 30, *("A" * n + end for n in range(5, 15) for end in "!B")], counts=range(21)),
    Case(["X" * 300 + middle + "X" * 300 for middle in "CAB"]),
]
LINED_UP = [*SHORT, *LONG, *_NARROW, Case([shard(number) for number in range(12)] + ["A"], 10)]

SAME_START = [Case(ALIKE), Case(["DEV-SYNC-DATABA", *ALIKE])]
# Several groups, each of which shares a start and an end.
_GROUPS = [
    f"TEST-{start}-MIGRATE-SHARD-{middle}-OF-THE-ORDERS-{end}"
    for start, middle, end in product("AB", "123", ["A", "B", "AA", "a", "1", "2", "11", "12"])
]
SAME_ENDS = [
    Case(["DEV-SYNC-DATABASE", "DEV-SYNC-DATABASE-DATABASE"], 10),
    Case([shard(number) for number in range(3)]),
    *(Case([f"AAAAA-{middle}-xyz{digit}" for middle in "ab"], 10) for digit in "012"),
    *(Case([shard(number) for number in range(MOST)], width) for width in (10, None)),
    *(Case(_GROUPS, width) for width in (10, 11, None, 24)),
    Case(["X" * 300 + middle + "X" * 300 for middle in ("ab", "ba", "AB", "é", "è", "")], 40),
]
COPIED = [Case([shard(number) for number in range(12)], width) for width in (10, None)]
