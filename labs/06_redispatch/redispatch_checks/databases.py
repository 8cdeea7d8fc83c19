"""Real SQLite files for the checks, which judge only what has been committed to them."""

import sqlite3
from contextlib import ExitStack, closing
from itertools import count
from typing import NamedTuple

from pytest_agentlab import Plain, fail, require
from pytest_agentlab.sim.crash import Crashes

SCHEMA = """
CREATE TABLE tasks (
    id TEXT PRIMARY KEY,
    status TEXT NOT NULL,
    retry_count INTEGER NOT NULL DEFAULT 0,
    updated_at INTEGER NOT NULL
);
CREATE TABLE decisions (
    number INTEGER PRIMARY KEY,
    task_id TEXT NOT NULL,
    notice_id TEXT NOT NULL,
    decision TEXT NOT NULL
);
"""
FILE = "tasks.db"
DISK_FULL = "SELECT RAISE(ABORT, 'the disk is full')"
ONE_TRANSACTION = (
    "Execute a BEGIN, commit once at the end, and roll back on an error. On this connection, "
    "`with db:` begins nothing, and executescript commits what came before it."
)


class Tables(NamedTuple):
    tasks: list  # (id, status, retry_count, updated_at), sorted
    decisions: list  # (task_id, notice_id, decision), oldest first


def hurry(db):
    """No waiting in real time, for the disk or for a lock."""
    db.execute("PRAGMA synchronous = OFF")
    db.execute("PRAGMA busy_timeout = 0")
    return db


def open_file(path):
    return hurry(sqlite3.connect(path, isolation_level=None))


def insert(db, tasks, decisions):
    db.executemany("REPLACE INTO tasks VALUES (?, ?, ?, ?)", tasks)
    db.executemany("INSERT INTO decisions VALUES (NULL, ?, ?, ?)", decisions)


def read_tasks(db):
    cursor = db.cursor()
    cursor.row_factory = None  # the answer may have set one on its connection
    cursor.execute("SELECT id, status, retry_count, updated_at FROM tasks ORDER BY id")
    return cursor.fetchall()


def read(db):
    decisions = "SELECT task_id, notice_id, decision FROM decisions ORDER BY number"
    return Tables(read_tasks(db), db.execute(decisions).fetchall())


class Database:
    """`db` is the answer's connection, and `ours` a second one to the same file."""

    def __init__(self, path, db, ours):
        self.path, self.db, self.ours = path, db, ours
        self.before = read(ours)

    def committed(self, given):
        """The tables as another process finds them, now that the call is over."""
        try:
            still_open = self.db.in_transaction
        except sqlite3.ProgrammingError:
            fail("The caller's connection was closed.", input=given, hint="Leave it open.")
        reason = "A transaction was left open: nothing is saved, and other workers are locked out."
        hint = "`with db:` commits at its end, and rolls back if an error leaves it."
        require(not still_open, reason, input=given, hint=hint)
        try:
            return read(self.ours)
        except sqlite3.Error as error:
            fail(f"The database can no longer be read: {error}.", input=given)

    def require_unchanged(self, reason, given, hint=""):
        require_tables(self.committed(given), self.before, reason, given, hint)

    def require_all_or_nothing(self, call, after, rule, given):
        """Make the call, and look at what a crash before each of its statements would leave."""
        with Crashes(self.path.parent) as crashes:
            self.db.set_trace_callback(lambda sql: crashes.mark(f"before `{_brief(sql)}`"))
            call()
        require_tables(self.committed(given), after, "The call's result is wrong.", given)
        for number, crash in enumerate(crashes):
            with closing(open_file(crash.restore(f"{self.path.parent}-{number}") / FILE)) as db:
                try:
                    left = read(db)
                except sqlite3.Error:
                    left = Tables([], [])
            require(
                left in (self.before, after),
                f"{rule}: a crash {crash.where} leaves the work half done.",
                input=given,
                expected="all of the changes, or none",
                got=_difference(self.before, left),
                hint=ONE_TRANSACTION,
            )

    def require_rollback(self, call, trigger, after, rule, given):
        """Make the call while `trigger` fails a statement, if the answer uses one of that kind."""
        self.ours.execute(f"CREATE TRIGGER fault {trigger} BEGIN {DISK_FULL}; END")
        try:
            call()
        except NotImplementedError:
            raise
        except Exception:
            reason = f"{rule}: a statement failed, but some of the changes were kept."
            self.require_unchanged(reason, given, ONE_TRANSACTION)
        else:
            reason = f"{rule}: a statement failed, and the caller was not told."
            require(self.committed(given) == after, reason, input=given, hint="Let the error out.")


class Databases(ExitStack):
    """Call it with the rows of a new database. Leaving it closes every connection."""

    def __init__(self, lab, folder):
        super().__init__()
        self._lab, self._folder, self._numbers = lab, folder, count()

    def __call__(self, tasks, decisions=()):
        path = self._folder / str(next(self._numbers)) / FILE
        path.parent.mkdir()
        ours = self.enter_context(closing(open_file(path)))
        ours.executescript("BEGIN;" + SCHEMA)
        insert(ours, tasks, decisions)
        ours.commit()
        return Database(path, hurry(self.enter_context(closing(self._lab.connect(path)))), ours)


def require_tables(got, expected, reason, given, hint=""):
    """Fail with the rows that differ."""
    for name, found, wanted in zip(Tables._fields, got, expected, strict=True):
        if found != wanted:
            missing, extra = _without(wanted, found), _without(found, wanted)
            if not missing and not extra:  # only their order differs
                missing, extra = wanted, found
            words = f"in {name}: {_rows(missing)}"
            fail(reason, input=given, expected=words, got=_rows(extra), hint=hint)


def _without(rows, others):
    rows = list(rows)
    for row in others:
        if row in rows:
            rows.remove(row)
    return rows


def _rows(rows):
    return Plain(", ".join(map(repr, rows)) or "no such row")


def _difference(before, after):
    old, new = ([*tables.tasks, *tables.decisions] for tables in (before, after))
    parts = {"written": _without(new, old), "gone": _without(old, new)}
    return Plain("; ".join(f"{name}: {_rows(rows)}" for name, rows in parts.items() if rows))


def _brief(sql):
    words = sql.split()
    return " ".join(words[:3]) + " ..." * (len(words) > 3)
