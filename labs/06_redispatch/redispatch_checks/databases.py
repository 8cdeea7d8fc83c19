"""Real SQLite files for the checks, which judge only what has been committed to them."""

import sqlite3
from collections import Counter
from contextlib import ExitStack, closing, contextmanager
from itertools import count
from typing import NamedTuple

from pytest_agentlab import Plain, fail, show
from pytest_agentlab.strategies import unchanged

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


class Tables(NamedTuple):
    tasks: list  # (id, status, retry_count, updated_at), sorted
    decisions: list  # (task_id, notice_id, decision), oldest first


def hurry(db):
    """No waiting in real time, for the disk or for a lock."""
    db.execute("PRAGMA synchronous = OFF")
    db.execute("PRAGMA journal_mode = MEMORY")
    db.execute("PRAGMA busy_timeout = 0")
    return db


def insert(db, tasks, decisions):
    db.executemany("REPLACE INTO tasks VALUES (?, ?, ?, ?)", tasks)
    db.executemany("INSERT INTO decisions VALUES (NULL, ?, ?, ?)", decisions)


def read(db):
    tasks = "SELECT id, status, retry_count, updated_at FROM tasks ORDER BY id"
    decisions = "SELECT task_id, notice_id, decision FROM decisions ORDER BY number"
    return Tables(db.execute(tasks).fetchall(), db.execute(decisions).fetchall())


class Database:
    """`db` is the answer's connection, and `ours` a second one to the same file."""

    def __init__(self, db, ours):
        self.db, self.ours = db, ours
        self.before = read(ours)

    def committed(self, given):
        """The tables as another process finds them, now that the call is over."""
        try:
            still_open = self.db.in_transaction
        except sqlite3.ProgrammingError:
            fail("The caller's connection was closed.", input=given, hint="Leave it open.")
        if still_open:
            fail(
                "A transaction was left open: nothing is saved, and other workers are locked out.",
                input=given,
                hint="Every way out after a BEGIN needs a commit or a rollback. Inside `with db:`, "
                "each gets one.",
                show_return=False,
            )
        try:
            return read(self.ours)
        except sqlite3.Error as error:
            fail(f"The database can no longer be read: {error}.", input=given)

    def log_numbers(self):
        return self.ours.execute("SELECT number FROM decisions ORDER BY number").fetchall()

    def schema(self):
        return dict(self.ours.execute("SELECT name, sql FROM sqlite_master"))

    @contextmanager
    def untouched(self, reason, given):
        """Fail if the block changes a row, or adds or alters a table or an index."""
        before = read(self.ours)
        hint = "This call may only read."
        with unchanged(self.schema, reason, input=given, hint=hint):
            yield
            require_tables(self.committed(given), before, reason, given, hint)


class Databases(ExitStack):
    """Call it with the rows of a new database. That closes the database before it."""

    def __init__(self, lab, folder):
        super().__init__()
        self._lab, self._folder, self._numbers = lab, folder, count()
        # Copying an empty database is quicker than making its tables each time.
        with closing(hurry(sqlite3.connect(folder / "empty.db"))) as db:
            db.executescript(SCHEMA)
        self._empty = (folder / "empty.db").read_bytes()

    def __call__(self, tasks, decisions=()):
        self.close()
        path = self._folder / f"{next(self._numbers)}.db"
        path.write_bytes(self._empty)
        ours = hurry(self.enter_context(closing(sqlite3.connect(path, isolation_level=None))))
        ours.execute("BEGIN")
        insert(ours, tasks, decisions)
        ours.commit()
        return Database(hurry(self.enter_context(closing(self._lab.connect(path)))), ours)


def require_tables(got, expected, reason, given, hint=""):
    for name, found, wanted in zip(Tables._fields, got, expected, strict=True):
        require_rows(name, found, wanted, reason, given, hint)


def require_rows(table, found, wanted, reason, given, hint=""):
    """Fail with the rows that differ."""
    if found != wanted:
        missing, extra = without(wanted, found), without(found, wanted)
        if not missing and not extra:  # only their order differs
            missing, extra = wanted, found
        words = f"in {table}: {listed(missing)}"
        fail(reason, input=given, expected=words, got=listed(extra), hint=hint, show_return=False)


def without(rows, others):
    return list((Counter(rows) - Counter(others)).elements())


def listed(rows):
    """The first few rows, for a message."""
    text = ", ".join(map(show, rows[:6])) or "no such row"
    return Plain(f"{text}, and {len(rows) - 6} more" if len(rows) > 6 else text)
