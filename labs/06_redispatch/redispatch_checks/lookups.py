"""Cases for find_task: the ids in the table, and some more ids that are looked up in vain."""

from typing import NamedTuple

from pytest_agentlab import described, expect, same
from redispatch_checks.databases import insert
from redispatch_checks.names import PAIRS, QUOTED, awkward, short

STATUSES = ["pending", "passed", "failed", "reviewing", "escalated"]


class Case(NamedTuple):
    present: list
    absent: list
    rule: str


def judge(lab, databases, cases):
    for case in cases:
        rows = {
            each: (each, STATUSES[n % 5], n % 7, n * 100) for n, each in enumerate(case.present)
        }
        database = databases(rows.values())
        for task_id in case.present + case.absent:
            _look_up(lab, database, task_id, rows.get(task_id), case.rule)


def judge_fresh(lab, databases):
    """The same id is looked up again and again, while its row comes, changes and goes."""
    database = databases([("OPS-B", "failed", 5, 1)], [("DEV-A", "review-1", "retest")])
    rule = "The result is the row as it is now. Another worker has changed it since the last call."
    changing = [("DEV-A", "pending", 0, -5), ("DEV-A", "escalated", 12, 2**40)]
    for row in [None, *changing, None]:
        database.ours.execute("DELETE FROM tasks WHERE id = 'DEV-A'")
        insert(database.ours, [row] if row else [], [])
        with database.untouched("Rule 3: the database was changed.", "find_task(db, 'DEV-A')"):
            _look_up(lab, database, "DEV-A", row, rule)


def _look_up(lab, database, task_id, row, rule):
    statements = []
    database.db.set_trace_callback(statements.append)
    given, expected = f"find_task(db, {short(task_id)})", lab.Task(*row) if row else None
    with described(given):
        got = lab.find_task(database.db, task_id)
    if not same(got, expected):
        expect(got, expected, rule, input=given, hint=_hint(lab, got, task_id, statements))


def _hint(lab, got, task_id, statements):
    """Advice that fits the result, and the SQL that the answer ran."""
    words = " ".join(statements).upper().split()
    if got is not None and not isinstance(got, lab.Task):
        return "Return a Task, or None. Task(*row) makes one."
    if got is not None and got.id == task_id:
        return "This is the right row. Compare the other three fields with it."
    if "LIKE" in words:
        return "LIKE matches patterns, and ignores case. Compare with `=`."
    if "GLOB" in words:
        return "GLOB has wildcards of its own. Compare with `=`."
    return ""


PLAIN = [
    Case(["DEV-A", "OPS-B", "WEB-C", "API-D", "DOC-E"], [], "The result is the row, as a Task."),
    Case(["DEV-A"], ["OPS-Z"], "The result is the row as a Task, or None if there is none."),
    Case([], ["DEV-A"], "The table is empty, so the result is None."),
]

WHOLE = "Rule 1: the whole id must match, in the same case."
PREFIX = "Rule 1: no prefix is added or dropped."
_PREFIXED = ["RETEST-DEV-A", "RETEST-RETEST-DEV-A", "TEST-DEV-A", "RETEST-TEST-DEV-A"]
EXACT = [
    Case(["WEBDEV-A", "DEV-A-2", "dev-a", "DEV-A", "API-DEV-B"], ["DEV-B", "WEBDEV", ""], WHOLE),
    Case(["DEV-A", "ops-b"], ["dev-a", "OPS-B"], WHOLE),
    Case([*_PREFIXED, "DEV-A"], [], PREFIX),
    Case(_PREFIXED, ["DEV-A"], PREFIX),
    Case(["DEV-A"], _PREFIXED, PREFIX),
]

WILD = "Rule 2: wildcards are ordinary characters."
_PATTERNS = ["DEV_A", "DEV-%", "%", "DEV-*", "DEV-[A]", "DEV-?", "DEV-.", "DEV\\-A", "DEV\\_A"]
WILDCARDS = [Case(["DEV-A", *_PATTERNS], [], WILD), Case(["DEV-A"], _PATTERNS, WILD)]

QUOTE = "Rule 2: a quote in an id is an ordinary character, never SQL."
QUOTES = [
    Case(["DEV-A"], [*QUOTED, "'DEV-A'", '"DEV-A"', "id"], QUOTE),
    Case(["DEV-A", *QUOTED], [], QUOTE),
]

ANY = "Rule 1: the match is exact, whatever text the id holds."
_AWKWARD = awkward("DEV-A")
_FIRSTS, _SECONDS = map(list, zip(*PAIRS, strict=True))
ANY_TEXT = [
    Case([*_AWKWARD, ""], [], ANY),
    Case(_AWKWARD[:1], _AWKWARD[1:], ANY),
    Case(_AWKWARD[1:], _AWKWARD[:1], ANY),
    Case(_FIRSTS, _SECONDS, ANY),
    Case(_SECONDS, _FIRSTS, ANY),
    Case([f"DEV-{n}" for n in range(300)], [], "Rule 1: every row can be found, among 300 too."),
]
