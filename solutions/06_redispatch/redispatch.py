"""Lab 6: the retry that bred.

Five functions are yours to write. README.md has the rules, with examples and hints.
"""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

MAX_RETESTS = 3

SCHEMA = """
CREATE TABLE tasks (
    id TEXT PRIMARY KEY,
    status TEXT NOT NULL,
    retry_count INTEGER NOT NULL DEFAULT 0,
    updated_at INTEGER NOT NULL
);
CREATE TABLE decisions (
    number INTEGER PRIMARY KEY,  -- SQLite fills this in
    task_id TEXT NOT NULL,
    notice_id TEXT NOT NULL,
    decision TEXT NOT NULL
);
"""


@dataclass(frozen=True)
class ParsedId:
    root_id: str
    retests: int
    development_id: str


@dataclass(frozen=True)
class Task:
    """One row of `tasks`."""

    id: str
    status: str
    retry_count: int
    updated_at: int


class Decision(Enum):
    RETEST = "retest"
    ESCALATE = "escalate"
    DUPLICATE = "duplicate"
    IGNORE = "ignore"


def connect(path: Path) -> sqlite3.Connection:
    """Open a database. Each statement commits by itself, unless you execute a BEGIN first."""
    return sqlite3.connect(path, isolation_level=None)


def parse_task_id(task_id: str) -> ParsedId:
    """Task 1. Take apart an id such as RETEST-RETEST-TEST-DEV-A.

    1. `retests` is the number of `RETEST-` prefixes at the very start; `root_id` is the rest.
    2. `development_id` is `root_id` without one leading `TEST-`, if it has one.
    3. Prefixes are in upper case and end in the hyphen. Anywhere else, they are part of the name.
    """
    # BEGIN SOLUTION
    root_id, retests = task_id, 0
    while root_id.startswith("RETEST-"):
        root_id = root_id.removeprefix("RETEST-")
        retests += 1
    return ParsedId(root_id, retests, root_id.removeprefix("TEST-"))
    # END SOLUTION


def find_task(db: sqlite3.Connection, task_id: str) -> Task | None:
    """Task 2. The task with this id, or None.

    1. The match is exact: the whole id, in the same case, with no prefix added or dropped.
    2. An id may hold any text. Wildcards and quotes in it are ordinary characters.
    3. Change nothing in the database.

    If task 3 calls this inside a transaction, it must not begin, commit or roll back.
    """
    # BEGIN SOLUTION
    query = "SELECT id, status, retry_count, updated_at FROM tasks WHERE id = ?"
    row = db.execute(query, (task_id,)).fetchone()
    return Task(*row) if row else None
    # END SOLUTION


def dispatch_retest(
    db: sqlite3.Connection,
    task_id: str,
    notice_id: str,
    now: int,
    *,
    find: Callable[[sqlite3.Connection, str], Task | None] = find_task,
) -> Decision:
    """Task 3. Act on a notice that a task failed its review, and return the decision.

    1. If no task has exactly this id, raise KeyError and change nothing. No id ever changes.
    2. The first that matches wins:
       DUPLICATE if `decisions` has a row with this task id and notice id;
       IGNORE if the task's status is "escalated";
       RETEST if its retry_count is under 3: add 1, and set its status to "pending";
       ESCALATE otherwise: set its status to "escalated".
       RETEST and ESCALATE also set updated_at to `now`. Nothing else in `tasks` changes.
    3. Add one row to `decisions` for every decision, with the enum's value.
    4. After a crash or a failed statement, all of the call's changes are there or none is. An
       error comes out. Never leave a transaction open.
    5. Another process may run this at any moment. Neither call fails, and the result is as if one
       had run after the other. This holds with your own find_task as `find` too.
    """
    # BEGIN SOLUTION
    with db:  # commits at the end, or rolls back on an error
        # IMMEDIATE takes the write lock now, so that what we read stays true until we commit.
        db.execute("BEGIN IMMEDIATE")
        task = find(db, task_id)
        if task is None:
            raise KeyError(task_id)
        seen = "SELECT 1 FROM decisions WHERE task_id = ? AND notice_id = ?"
        update = "UPDATE tasks SET status = ?, retry_count = ?, updated_at = ? WHERE id = ?"
        if db.execute(seen, (task_id, notice_id)).fetchall():
            decision = Decision.DUPLICATE
        elif task.status == "escalated":
            decision = Decision.IGNORE
        elif task.retry_count < MAX_RETESTS:
            decision = Decision.RETEST
            db.execute(update, ("pending", task.retry_count + 1, now, task_id))
        else:
            decision = Decision.ESCALATE
            db.execute(update, ("escalated", task.retry_count, now, task_id))
        log = "INSERT INTO decisions (task_id, notice_id, decision) VALUES (?, ?, ?)"
        db.execute(log, (task_id, notice_id, decision.value))
    return decision
    # END SOLUTION


def migrate_legacy(
    db: sqlite3.Connection, *, parse: Callable[[str], ParsedId] = parse_task_id
) -> int:
    """Task 4. Fold the RETEST- rows into their tasks, and return how many such rows there were.

    1. Rows with the same root id are one task. Afterwards it has one row, whose id is the root id,
       even if there was no such row before.
    2. Its retry_count is the largest of all its rows' prefix counts and retry_count values.
    3. Its status and updated_at come from the row with the greatest updated_at; in a tie, from the
       one with more prefixes.
    4. Nothing else changes, in either table. So a second run changes nothing, and returns 0.
    5. After a crash or a failed statement, all of the changes are there or none is. An error comes
       out. Never leave a transaction open.
    """
    # BEGIN SOLUTION
    with db:
        db.execute("BEGIN IMMEDIATE")
        families: dict[str, list[Task]] = {}
        for row in db.execute("SELECT id, status, retry_count, updated_at FROM tasks").fetchall():
            task = Task(*row)
            families.setdefault(parse(task.id).root_id, []).append(task)
        folded = 0
        for root_id, tasks in families.items():
            count = max(max(parse(task.id).retests, task.retry_count) for task in tasks)
            newest = max(tasks, key=lambda task: (task.updated_at, parse(task.id).retests))
            nested = [(task.id,) for task in tasks if task.id != root_id]
            db.executemany("DELETE FROM tasks WHERE id = ?", nested)
            db.execute(
                "REPLACE INTO tasks (id, status, retry_count, updated_at) VALUES (?, ?, ?, ?)",
                (root_id, newest.status, count, newest.updated_at),
            )
            folded += len(nested)
    return folded
    # END SOLUTION


def status_report(db: sqlite3.Connection, width: int = 15) -> list[str]:
    """Task 5. A line for each row of `tasks`, sorted by id, with no header.

    Here `width` is at least 10, and no id or status holds white space or `~`.

    1. A line is the task's name, status and retry_count, with one or more spaces between them.
       The statuses all start in the same column.
    2. An id of at most `width` characters is its own name.
    3. A longer one gets a name of at most `width` characters, which starts with the id's first 5
       and holds a `~` to show that it was cut.
    4. No two tasks have the same name, wherever their ids differ.
    5. Change nothing in the database.
    """
    # BEGIN SOLUTION
    rows = db.execute("SELECT id, status, retry_count FROM tasks ORDER BY id").fetchall()
    lines: dict[str, str] = {}
    for task_id, status, retry_count in rows:
        name = task_id
        if len(name) > width:
            # Ids that start alike mostly differ at the end, so it is the middle that goes.
            start = f"{name[:5]}~"
            name = start + name[len(start) - width :]
        if name in lines:
            # Only these names hold a second ~, and no two of them have the same number.
            number = f"~{len(lines) + 1}"
            name = name[: width - len(number)] + number
        lines[name] = f"{name:<{width}}  {status:<9}  {retry_count}"
    return list(lines.values())
    # END SOLUTION
