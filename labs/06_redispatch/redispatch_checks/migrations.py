"""Cases for migrate_legacy. An old row is (prefixes, status, retry_count, updated_at)."""

from typing import NamedTuple

from pytest_agentlab import described, expect
from redispatch_checks.databases import Tables, require_tables

LOG = [("DEV-A", "review-1", "retest"), ("RETEST-DEV-A", "review-2", "retest")]


class Family(NamedTuple):
    root_id: str
    rows: list
    folded: tuple  # status, retry_count, updated_at


class Case(NamedTuple):
    families: list
    rule: str  # the one that the case is about, and that `hint` helps with
    hint: str = ""

    @property
    def rows(self):
        return [
            ("RETEST-" * prefixes + family.root_id, *rest)
            for family in self.families
            for prefixes, *rest in family.rows
        ]

    @property
    def after(self):
        return Tables(sorted((each.root_id, *each.folded) for each in self.families), LOG)

    def __str__(self):
        return "(id, status, retry_count, updated_at): " + ", ".join(map(repr, self.rows))


def migrate(lab, database, case):
    known = {
        "RETEST-" * prefixes + root: lab.ParsedId(root, prefixes, root.removeprefix("TEST-"))
        for root, rows, _ in case.families
        for prefixes in range(max(rows)[0] + 2)
    }

    def parse(task_id):
        """Stands in for parse_task_id, so that a mistake there costs nothing here."""
        return known[task_id]

    return lab.migrate_legacy(database.db, parse=parse)


def _broken_rule(found, wanted):
    """The rule that speaks of the first column to differ."""
    for column, rule in [(0, ONE_ROW), (2, COUNT)]:
        if [row[column] for row in found] != [row[column] for row in wanted]:
            return rule
    return NEWEST


def judge(lab, databases, cases, *, twice=False):
    for case in cases:
        database, given = databases(case.rows, LOG), str(case)
        with described(given):
            got = migrate(lab, database, case)
        found = database.committed(given)
        rule = _broken_rule(found.tasks, case.after.tasks)
        hint = case.hint if rule == case.rule else HINTS[rule]
        require_tables(found._replace(decisions=LOG), case.after, rule, given, hint)
        require_tables(found, case.after, "Rule 4: the log was changed.", given, "Leave it alone.")
        nested = sum(row[0] > 0 for family in case.families for row in family.rows)
        reason = "The result is the number of rows that had a RETEST- prefix."
        expect(got, nested, reason, input=given, hint="Count rows, not tasks.")
        if twice:
            got, given = migrate(lab, database, case), f"a second run on {given}"
            reason = "Rule 4: a second run changes nothing, and returns 0."
            hint = "By now the ids have no prefixes, and the count is in the column."
            require_tables(database.committed(given), case.after, reason, given, hint)
            expect(got, 0, reason, input=given, hint=hint)


def judge_crashes(lab, databases):
    database = databases(BOTH.rows, LOG)
    database.require_all_or_nothing(
        lambda: migrate(lab, database, BOTH), BOTH.after, "Rule 5", str(BOTH)
    )


def judge_failure(lab, databases, task_id):
    database = databases(BOTH.rows, LOG)
    trigger = f"BEFORE DELETE ON tasks WHEN OLD.id = '{task_id}'"
    given = f"deleting {task_id!r} fails; {BOTH}"
    database.require_rollback(
        lambda: migrate(lab, database, BOTH), trigger, BOTH.after, "Rule 5", given
    )


def chain(root_id, retests):
    """A row for each retest. The last one is under review."""
    rows = [(n, "failed", 0, 100 + n) for n in range(retests)]
    last = (retests, "reviewing", 0, 100 + retests)
    return Family(root_id, [*rows, last], ("reviewing", retests, 100 + retests))


def one(rows, folded, rule, hint):
    return Case([Family("DEV-A", rows, folded)], rule, hint)


ONE_ROW = "Rule 1: each task ends up as one row, under its root id."
BOTH = Case([chain("DEV-A", 2), chain("DEV-B", 1)], ONE_ROW)
APART = "Group by parse(id).root_id, and match ids with `=`."
FOLDS = [
    BOTH,
    one([(2, "passed", 0, 7)], ("passed", 2, 7), ONE_ROW, "The root's own row may be gone."),
    Case([chain("DEV-A", 1), chain("TEST-DEV-A", 2), chain("WEBDEV-A", 0)], ONE_ROW, APART),
    Case([chain("DEV_A", 1), chain("DEV-A", 0), chain("dev-a", 2)], ONE_ROW, APART),
    Case([chain("FIX-RETEST-A", 1), chain("FIX-A", 0), chain("DON'T", 1)], ONE_ROW, APART),
    Case([chain("retest-a", 0), chain("a", 0)], ONE_ROW, APART),
    Case([], ONE_ROW),
]

COUNT = "Rule 2: retry_count is the largest of the rows' prefix counts and retry_count values."
LARGEST = "Look at both numbers of every row, and take the largest. Do not add or count."
COUNTS = [
    one(
        [(0, "failed", 0, 1), (3, "failed", 0, 2)], ("failed", 3, 2), COUNT, "Rows may be missing."
    ),
    Case([chain("A", 5)], COUNT, "Keep the true count, even if it is over the limit."),
    one([(0, "failed", 3, 1), (1, "failed", 0, 2)], ("failed", 3, 2), COUNT, LARGEST),
    one([(0, "failed", 1, 1), (2, "failed", 1, 2)], ("failed", 2, 2), COUNT, LARGEST),
    one([(1, "failed", 2, 1), (0, "failed", 0, 2)], ("failed", 2, 2), COUNT, LARGEST),
    one([(1, "passed", 0, 9), (2, "failed", 0, 2)], ("passed", 2, 9), COUNT, "Look at every row."),
]

NEWEST = "Rule 3: the status and updated_at are those of the newest row."
BY_TIME = "Go by updated_at, not by the depth of the id or the order of the rows."
BY_BOTH = "In a tie, more prefixes win. Compare the pair (updated_at, prefixes)."
ROWS = [(0, "failed", 0, 9), (1, "passed", 0, 100), (2, "pending", 0, 20)]
TIED = [(0, "reviewing", 0, 5), (2, "passed", 0, 5), (1, "failed", 0, 5)]
STATUSES = [
    one(ROWS, ("passed", 2, 100), NEWEST, BY_TIME),
    one([(0, "passed", 0, 50), (1, "failed", 0, 20)], ("passed", 1, 50), NEWEST, BY_TIME),
    one([(0, "escalated", 0, 1), (1, "failed", 0, 2)], ("failed", 1, 2), NEWEST, BY_TIME),
    Case([Family(root, TIED, ("passed", 2, 5)) for root in ("A", "Z")], NEWEST, BY_BOTH),
    one([(0, "failed", 3, 5), (1, "passed", 0, 5)], ("passed", 3, 5), NEWEST, BY_BOTH),
]

UNTOUCHED = Family("DEV-C", [(0, "escalated", 3, 40)], ("escalated", 3, 40))
AGAIN = [Case([*BOTH.families, UNTOUCHED], ONE_ROW, APART)]
HINTS = {ONE_ROW: APART, COUNT: LARGEST, NEWEST: BY_TIME}
