"""Cases for dispatch_retest: a task, the notices that arrive, and what each must lead to."""

import sqlite3
from itertools import count
from typing import NamedTuple

from pytest_agentlab import described, expect, fail, require
from redispatch_checks.databases import Tables, insert, read, read_tasks, require_tables

LONG_AGO, NOW = 1000, 5000
# A careless WHERE would change these too, or take their notices for this task's.
OTHERS = [
    ("WEBDEV_A", "failed", 1, 900),
    ("DEV-A", "reviewing", 0, 910),
    ("dev_a", "escalated", 3, 920),
    ("RETEST-DEV_A", "failed", 0, 930),
]
EARLIER = [("WEBDEV_A", "review-1", "retest"), ("dev_a", "review-4", "escalate")]
RULES = {
    "RETEST": "Rule 2: this task has not had this notice, and its retry_count is under 3.",
    "ESCALATE": "Rule 2: this task has had its 3 retests, and is not escalated yet.",
    "DUPLICATE": "Rule 2: a decision on this task and this notice is already in the log.",
    "IGNORE": "Rule 2: the notice is new, but the task is already escalated.",
}


class Notice(NamedTuple):
    id: str
    decision: str
    status: str  # this and the count are the task's afterwards
    retry_count: int


class Case(NamedTuple):
    retry_count: int
    notices: list
    hint: str = ""
    task_id: str = "DEV_A"
    status: str = "failed"
    updated_at: int = LONG_AGO

    def database(self, databases):
        return databases(
            [*OTHERS, (self.task_id, self.status, self.retry_count, self.updated_at)], EARLIER
        )

    def describe(self, notices):
        ids = ", then ".join(repr(notice.id) for notice in notices)
        return f"task {self.task_id!r} ({self.status}, retry_count {self.retry_count}) gets {ids}"

    def after(self, tables, notice, now):
        """The tables, once this notice has been dealt with."""
        tasks = tables.tasks
        if notice.decision in ("RETEST", "ESCALATE"):
            new = (self.task_id, notice.status, notice.retry_count, now)
            tasks = [new if row[0] == self.task_id else row for row in tasks]
        logged = (self.task_id, notice.id, notice.decision.lower())
        return Tables(tasks, [*tables.decisions, logged])


def dispatch(lab, db, task_id, notice_id, now=NOW):
    def find(db, task_id):
        """Stands in for find_task, so that a mistake there costs nothing here."""
        return {row[0]: lab.Task(*row) for row in read_tasks(db)}.get(task_id)

    return lab.dispatch_retest(db, task_id, notice_id, now, find=find)


def judge_result(lab, database, got, notice, expected, given, hint):
    expect(got, lab.Decision[notice.decision], RULES[notice.decision], input=given, hint=hint)
    found = database.committed(given)
    reason = f"Rule 2: `tasks` is not as {notice.decision} should leave it."
    advice = "Update this task's own row, found with `id = ?`, and only as the table says."
    require_tables(found._replace(decisions=expected.decisions), expected, reason, given, advice)
    reason = "Rule 3: every decision adds one row to `decisions`."
    advice = "Log in one place, after all four branches, with decision.value."
    require_tables(found, expected, reason, given, advice)


def judge(lab, databases, cases):
    for case in cases:
        database = case.database(databases)
        expected = database.before
        for number, notice in enumerate(case.notices, 1):
            now = NOW + number
            given = f"{case.describe(case.notices[:number])} at now={now}"
            with described(given):
                got = dispatch(lab, database.db, case.task_id, notice.id, now)
            expected = case.after(expected, notice, now)
            judge_result(lab, database, got, notice, expected, given, case.hint)


def judge_unknown(lab, databases):
    database = FIRST.database(databases)
    for task_id in ("OPS-Z", "RETEST-WEBDEV_A", "WEBDEV%"):
        given = f"a notice for {task_id!r}, which is no task's id"
        try:
            got = dispatch(lab, database.db, task_id, "review-1")
        except KeyError:
            database.require_unchanged("Rule 1: an unknown task changes nothing.", given)
        else:
            fail("Rule 1: this must raise.", input=given, expected="KeyError", got=got)


def _one_call(lab, databases, case):
    database, (notice,) = case.database(databases), case.notices

    def call():
        return dispatch(lab, database.db, case.task_id, notice.id)

    return database, call, case.after(database.before, notice, NOW)


def judge_crashes(lab, databases):
    for case in (FIRST, LAST):
        database, call, after = _one_call(lab, databases, case)
        database.require_all_or_nothing(call, after, "Rule 4", case.describe(case.notices))


def judge_failures(lab, databases):
    for trigger, what in [("INSERT ON decisions", "logging"), ("UPDATE ON tasks", "the update")]:
        database, call, after = _one_call(lab, databases, FIRST)
        given = f"{FIRST.describe(FIRST.notices)}, and {what} fails"
        database.require_rollback(call, f"BEFORE {trigger}", after, "Rule 4", given)


class Rival:
    """A second worker, who tries to get in just before one of the answer's statements.

    It plays by SQLite's locks. If the answer holds the write lock, the rival comes second, with no
    race. If the answer is only reading, the rival starts, and commits as soon as it can.
    """

    def __init__(self, database, turn, result):
        self._db, self._before = database.ours, database.before
        self._turn, self._result = turn, result
        self.statements = 0
        self.came_before = None  # the statement, if it got in

    def on_statement(self, sql):
        if self.statements == self._turn and self._try("BEGIN IMMEDIATE"):
            if read(self._db) == self._before:
                insert(self._db, self._result.tasks, self._result.decisions[-1:])
                self.came_before = " ".join(sql.split()[:3])
            else:
                self._db.rollback()
        self.statements += 1
        self.finish()

    def finish(self):
        if self._db.in_transaction:
            self._try("COMMIT")

    def _try(self, sql):
        try:
            self._db.execute(sql)
        except sqlite3.OperationalError:
            return False
        return True


LOCK = "Take the write lock before you read anything: BEGIN IMMEDIATE. A plain BEGIN does not."


def judge_race(lab, databases, case, alone):
    """The rival has the case's first notice, and the answer its second. `alone` is for no rival."""
    theirs, second = case.notices
    for turn in count():
        database = case.database(databases)
        first = case.after(database.before, theirs, NOW - 1)
        rival = Rival(database, turn, first)
        database.db.set_trace_callback(rival.on_statement)
        try:
            got, error = dispatch(lab, database.db, case.task_id, second.id), None
        except sqlite3.OperationalError as raised:
            if not rival.came_before:
                raise
            got, error = None, raised
        rival.finish()
        given = case.describe([second])
        if rival.came_before:
            given += f"; just before your `{rival.came_before} ...`, another worker gets"
            given += f" {theirs.id!r} and decides {theirs.decision}"
            reason = f"Rule 5: your call failed in the race: {error}."
            require(error is None, reason, input=given, hint=LOCK)
            reason = "Rule 5: your decision rests on what was true before the other worker's."
            expect(got, lab.Decision[second.decision], reason, input=given, hint=LOCK)
            reason = "Rule 5: the result is not that of one call after the other."
            expected = case.after(first, second, NOW)
            require_tables(database.committed(given), expected, reason, given, LOCK)
        else:
            expected = case.after(database.before, alone, NOW)
            judge_result(lab, database, got, alone, expected, given, "")
        if turn + 1 >= min(rival.statements, 30):
            return


def retest(number):
    return Notice(f"review-{number}", "RETEST", "pending", number)


def escalate(number, retry_count=3):
    return Notice(f"review-{number}", "ESCALATE", "escalated", retry_count)


def no_change(decision, number):
    return Notice(f"review-{number}", decision, "", 0)


FIRST, LAST = Case(0, [retest(1)]), Case(3, [escalate(4)])
COLUMN = "The count is the retry_count column. Neither the id nor the log has a say in it."
RETESTS = [
    Case(
        0, [retest(1), retest(2)], "Another task's notice of the same name is a different notice."
    ),
    Case(2, [retest(3)], COLUMN, status="reviewing", updated_at=NOW + 60),
    Case(0, [retest(1)], COLUMN, "RETEST-RETEST-RETEST-OLD"),
    Case(2, [retest(3), escalate(4)], COLUMN, "FIX-RETEST-DON'T"),
]

ONCE = "A person needs to be told once. The status remembers that they were."
BUDGETS = [
    Case(0, [retest(1), retest(2), retest(3), escalate(4)], "3 retests, and then no more."),
    Case(3, [escalate(4), no_change("IGNORE", 5), no_change("IGNORE", 6)], ONCE),
    Case(7, [escalate(8, 7)], "An old task may be well past the limit."),
    Case(1, [no_change("IGNORE", 2)], "The status comes before the count.", status="escalated"),
]

IN_THE_LOG = "Search the whole log for this task and notice, before anything else."
REPEATS = [
    Case(0, [retest(1), no_change("DUPLICATE", 1), no_change("DUPLICATE", 1), retest(2)]),
    Case(1, [retest(2), retest(3), no_change("DUPLICATE", 2), escalate(4)], IN_THE_LOG),
    Case(
        3,
        [escalate(4), no_change("DUPLICATE", 4), no_change("IGNORE", 5), no_change("DUPLICATE", 5)],
        IN_THE_LOG,
    ),
    Case(0, [retest(1)._replace(id="review-10"), retest(2)._replace(id="review-1")]),
    Case(0, [retest(1), retest(2)._replace(id="review_1")], "Compare notice ids with `=`."),
    Case(0, [retest(1)._replace(id="QA's review")], "Pass the notice id as a parameter."),
]

SAME_NOTICE = Case(0, [retest(1), no_change("DUPLICATE", 1)]), retest(1)
TWO_NOTICES = Case(0, [retest(1), retest(2)]), retest(1)._replace(id="review-2")
TWO_ESCALATIONS = Case(3, [escalate(4), no_change("IGNORE", 5)]), escalate(5)
