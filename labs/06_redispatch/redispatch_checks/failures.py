"""The rule that tasks 3 and 4 share: all of a call's changes are there, or none is.

A disturbed call is compared with what the same answer does when it is left in peace. So a mistake
in the work itself, which has checks of its own, costs nothing here.
"""

import sqlite3
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from pytest_agentlab import Plain, described, expect, fail, require
from redispatch_checks.databases import listed, read, require_tables, without

ACTIONS = {
    sqlite3.SQLITE_TRANSACTION: "BEGIN",
    sqlite3.SQLITE_SELECT: "SELECT",
    sqlite3.SQLITE_INSERT: "INSERT",
    sqlite3.SQLITE_UPDATE: "UPDATE",
    sqlite3.SQLITE_DELETE: "DELETE",
}
# An answer may catch one class of error and not another.
ERRORS = {
    "IntegrityError": "SELECT RAISE(ABORT, 'the write was refused')",
    "OperationalError": "SELECT abs(-9223372036854775807 - 1)",
}


class Work(NamedTuple):
    """One call of the answer, which can be repeated on a new database."""

    new_database: Callable
    call: Callable  # takes the connection, and optionally another `find` or `parse`
    rule: str
    given: str

    def in_peace(self):
        """The result of the call, and the tables afterwards."""
        database = self.new_database()
        with described(self.given):
            return self.call(database.db), database.committed(self.given)


class Watch:
    """Looks at what is committed before each statement, since that is what a crash would leave."""

    def __init__(self, database):
        self._database = database
        self.statements = []
        self._saved = None  # the first statement that found a change committed, and the tables then
        database.db.set_trace_callback(self.on_statement)

    def on_statement(self, sql):
        self.statements.append(sql)
        if not self._saved and not self._database.db.in_transaction:
            with suppress(sqlite3.OperationalError):  # a statement is still writing
                if (left := read(self._database.ours)) != self._database.before:
                    self._saved = sql, left

    def hint(self):
        if any(sql.upper().split()[:1] in (["BEGIN"], ["SAVEPOINT"]) for sql in self.statements):
            return "Some changes were committed without the rest. Commit once, and only on success."
        return "No BEGIN was executed, so each statement committed. `with db:` begins nothing here."

    def require_whole(self, after, rule, given):
        if self._saved and self._saved[1] != after:
            sql, left = self._saved
            fail(
                f"{rule}: a crash before `{brief(sql)}` leaves the work half done.",
                input=given,
                expected="all of the changes, or none",
                got=_difference(self._database.before, left),
                hint=self.hint(),
                show_return=False,
            )


def judge_crashes(work):
    database = work.new_database()
    watch = Watch(database)
    with described(work.given):
        work.call(database.db)
    require(watch.statements, "No SQL was run on `db`.", hint="Use `db` for all your SQL.")
    watch.require_whole(database.committed(work.given), work.rule, work.given)


def judge_each_statement(work):
    """Have SQLite refuse the answer's first statement, then its second, and so on."""
    peace = work.in_peace()
    for turn in range(40):
        database, refusal = work.new_database(), Refusal(turn)
        database.db.set_authorizer(refusal.on_action)
        _judge_failure(work, database, peace, refusal)
        if not refusal.refused:
            return


class Refusal:
    """Refuses one action. A COMMIT or a ROLLBACK is never refused."""

    def __init__(self, turn):
        self._turn, self._turns = turn, count()
        self.refused = ""

    def on_action(self, action, subject, *_):
        counts = action in ACTIONS and subject not in ("COMMIT", "ROLLBACK")
        if counts and next(self._turns) == self._turn:
            self.refused = ACTIONS[action]
            return sqlite3.SQLITE_DENY
        return sqlite3.SQLITE_OK

    def __str__(self):
        return (
            f"one {self.refused} fails with sqlite3.DatabaseError" if self.refused else "no error"
        )


def judge_writes(work, writes):
    """Fail each kind of write every time. `writes` maps a trigger's event to a few words on it."""
    peace = work.in_peace()
    for event, words in writes.items():
        for name, sql in ERRORS.items():
            database = work.new_database()
            database.ours.execute(f"CREATE TRIGGER fault BEFORE {event} BEGIN {sql}; END")
            _judge_failure(work, database, peace, f"{words} fails with sqlite3.{name}")


def judge_lock(work):
    """Hold the write lock, and let it go only if the answer tries a statement again."""
    peace, database, seen = work.in_peace(), work.new_database(), set()

    def on_statement(sql):
        if sql in seen:
            database.ours.rollback()
        seen.add(sql)

    def call(db):
        db.set_trace_callback(on_statement)
        return work.call(db)

    database.ours.execute("BEGIN IMMEDIATE")
    _judge_failure(work._replace(call=call), database, peace, "the database stays locked too long")


def judge_helper(work, name):
    """Pass a `find` or a `parse` that raises, so that the error is not one of SQLite's."""

    def broken(*_, **__):
        raise RuntimeError(f"{name} failed")

    broken_work = work._replace(call=lambda db: work.call(db, broken))
    peace = work.in_peace()
    _judge_failure(broken_work, work.new_database(), peace, f"`{name}` raises RuntimeError")


def _judge_failure(work, database, peace, what):
    """The call must raise and change nothing, or else get round the failure and do it all."""
    result, after = peace
    watch = Watch(database)
    try:
        got = work.call(database.db)
    except NotImplementedError:
        raise
    except Exception:
        given = f"{what}; {work.given}"
        reason = f"{work.rule}: the call failed, but some of its changes were kept."
        left = database.committed(given)
        if left != after:
            require_tables(left, database.before, reason, given, watch.hint())
    else:
        given = f"{what}; {work.given}"
        reason = f"{work.rule}: something failed, and the caller was not told."
        hint = "Let the error out. If you catch it to roll back, `raise` it again."
        require_tables(database.committed(given), after, reason, given, hint)
        expect(got, result, reason, input=given, hint=hint)


def _difference(before, after):
    old, new = ([*tables.tasks, *tables.decisions] for tables in (before, after))
    parts = {"written": without(new, old), "gone": without(old, new)}
    return Plain("; ".join(f"{name}: {listed(rows)}" for name, rows in parts.items() if rows))


def brief(sql):
    words = sql.split()
    return " ".join([*words[:3], "..."] if len(words) > 3 else words)
