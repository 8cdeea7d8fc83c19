"""A second worker for dispatch_retest.

The outcome of a race is compared with what the same answer does when its two calls come in turn.
"""

import sqlite3
from contextlib import suppress
from typing import NamedTuple

from pytest_agentlab import described, expect, fail, require
from redispatch_checks.databases import Tables, insert, read, require_tables
from redispatch_checks.failures import brief
from redispatch_checks.notices import FIRST, NOW, Case, dispatch, logged

MINE = "review-1"
# The task, and the other worker's notice.
RACES = [
    *((Case(count, [(MINE, "")]), theirs) for count in (0, 2, 3) for theirs in (MINE, "review-2")),
    (Case(3, [(MINE, "")], "escalated"), MINE),
    (Case(1, [(MINE, "")], log=logged("retest")), "review-2"),
]


class InTurn(NamedTuple):
    """What two calls give, when one ends before the other starts."""

    first: object
    between: Tables
    second: object
    after: Tables


def _in_turn(lab, database, case, *calls):
    outcomes = []
    for notice_id, now in calls:
        with described(case.describe(1)):
            outcomes.append(dispatch(lab, database.db, case.task_id, notice_id, now))
        outcomes.append(database.committed(case.describe(1)))
    return InTurn(*outcomes)


class Rival:
    """A second worker, who tries to get in just before one of the answer's statements.

    It plays by SQLite's locks. If the answer holds the write lock, the rival stays out. If the
    answer is only reading, the rival starts, and commits as soon as it can.
    """

    def __init__(self, db, turn, moves):
        """Each of the `moves` is the tables that the rival may find, and those that it leaves."""
        self._db, self._turn, self._moves = db, turn, moves
        self.statements = []
        self.found = None  # the tables when it got in

    def on_statement(self, sql):
        if len(self.statements) == self._turn:
            with suppress(sqlite3.OperationalError):
                self._db.execute("BEGIN IMMEDIATE")
                self._move(read(self._db))
        self.statements.append(sql)
        self.finish()

    def _move(self, found):
        for start, end in self._moves:
            if found == start:
                insert(self._db, end.tasks, end.decisions[len(start.decisions) :])
                self.found = found
                return
        self._db.rollback()

    def finish(self):
        with suppress(sqlite3.OperationalError):
            self._db.commit()

    def hint(self):
        words = [set(sql.upper().replace(";", " ").split()[:2]) for sql in self.statements]
        locks = [n for n, each in enumerate(words) if each & {"IMMEDIATE", "EXCLUSIVE"}]
        if not locks:
            return "Lock before you read. BEGIN IMMEDIATE does that, and a plain BEGIN does not."
        if locks[0] < self._turn:
            return "You take the write lock, but you let it go before your last statement."
        return "You take the write lock, but you read before that. Read only while you hold it."


def judge(lab, databases, case, theirs):
    rival_first = _in_turn(lab, case.database(databases), case, (theirs, NOW - 1), (MINE, NOW))
    rival_last = _in_turn(lab, case.database(databases), case, (MINE, NOW), (theirs, NOW + 1))
    for turn in range(30):
        database = case.database(databases)
        moves = [(database.before, rival_first.between), (rival_last.between, rival_last.after)]
        rival = Rival(database.ours, turn, moves)
        database.db.set_trace_callback(rival.on_statement)
        try:
            got, error = dispatch(lab, database.db, case.task_id, MINE), None
        except sqlite3.Error as raised:
            if rival.found is None:
                raise
            got, error = None, raised
        rival.finish()
        if rival.found is not None:
            given = f"{case.describe(1)}; just before your `{brief(rival.statements[turn])}`,"
            given += f" another worker deals with {theirs!r}"
            hint = rival.hint()
            require(error is None, f"Rule 5: your call failed: {error}.", input=given, hint=hint)
            if rival.found == database.before:
                result, after = rival_first.second, rival_first.after
            else:
                result, after = rival_last.first, rival_last.after
            reason = "Rule 5: the result is not that of one call after the other."
            expect(got, result, reason, input=given, hint=hint)
            require_tables(database.committed(given), after, reason, given, hint)
        if turn + 1 >= len(rival.statements):
            return


def judge_own_find(lab, databases):
    """Outside the checks, `find` is the answer's own find_task. Its results are task 2's matter."""
    database, inside = FIRST.database(databases), []

    def find(db, task_id):
        inside.append(db.in_transaction)
        return lab.Task(*database.before.tasks[0])

    dispatch(lab, database.db, FIRST.task_id, MINE, find=find)
    if not any(inside):
        return
    db, statements = FIRST.database(databases).db, []
    db.execute("BEGIN IMMEDIATE")
    db.set_trace_callback(statements.append)
    endings = ("COMMIT", "END", "ROLLBACK")
    try:
        lab.find_task(db, FIRST.task_id)
    except Exception:  # it may be wrong, or still to do
        endings += ("BEGIN",)
    for sql in statements:
        words = sql.upper().replace(";", " ").split()
        if words and words[0] in endings and "TO" not in words:  # ROLLBACK TO ends nothing
            fail(
                f"Rule 5: you call `find` in your transaction, and find_task runs `{brief(sql)}`.",
                input=f"{FIRST.describe(1)}, with your own find_task as `find`",
                hint="Leave the transaction to the caller of find_task. `with db:` commits too.",
                show_return=False,
            )
