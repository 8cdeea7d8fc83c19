"""Watch one task fail review after review: without this lab's code, and then with yours.

Run it with `python labs/06_redispatch/demo.py`. The database is thrown away afterwards.
"""

import sqlite3
import tempfile
import traceback
from contextlib import closing
from pathlib import Path

from redispatch_checks.databases import SCHEMA

from pytest_agentlab.learning.demos import YourCode

YOURS = YourCode(__file__)
TASKS = ["DEV-SYNC-DATABASE", "DEV-SYNC-DATABASE-MOBILE"]


def naive_dispatcher(db):
    """Allow each task three retests, and send each retest out as a new task."""
    db.executemany("INSERT INTO tasks VALUES (?, 'pending', 0, 0)", [(each,) for each in TASKS])
    task_id = TASKS[0]
    for now in range(1, 6):
        query = "UPDATE tasks SET status = 'failed', updated_at = ? WHERE id = ?"
        db.execute(query, (now, task_id))
        (count,) = db.execute("SELECT retry_count FROM tasks WHERE id = ?", (task_id,)).fetchone()
        if count < 3:
            task_id = f"RETEST-{task_id}"
            db.execute("INSERT INTO tasks VALUES (?, 'pending', 0, ?)", (task_id, now))
            print(f"review {now} failed, {count} retests so far: {task_id}")
    print("... and so on, for ever. Its report on these two tasks:\n")
    for task_id, status, count in db.execute("SELECT id, status, retry_count FROM tasks"):
        print(f"{task_id[:15]:<15}  {status:<9}  {count}")


def your_dispatcher(redispatch, path):
    with closing(redispatch.connect(path)) as db:
        print(f"The migration folded {redispatch.migrate_legacy(db)} rows.")
        notices = [(TASKS[0], 6), (TASKS[0], 7), (TASKS[1], 1), (TASKS[1], 1), (TASKS[1], 2)]
        for now, (task_id, review) in enumerate(notices, 10):
            decision = redispatch.dispatch_retest(db, task_id, f"review-{review}", now)
            print(f"review {review} of {task_id} failed: {decision.name}")
        print("", *redispatch.status_report(db), sep="\n")


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "tasks.db")
        print("A dispatcher that renames a task to retest it:\n")
        with closing(sqlite3.connect(path)) as db, db:
            db.executescript(SCHEMA)
            naive_dispatcher(db)
        print(f"\nThe same database, with your {YOURS.name}:\n")
        try:
            your_dispatcher(YOURS.load(), path)
        except NotImplementedError as error:
            name = traceback.extract_tb(error.__traceback__)[-1].name
            print(f"{name} is still to do. Write the five tasks, then run this again.")
        except Exception as error:
            print(f"{YOURS.name} failed with {type(error).__name__}: {error}")
            print("`pytest labs/06_redispatch` will say where.")


if __name__ == "__main__":
    main()
