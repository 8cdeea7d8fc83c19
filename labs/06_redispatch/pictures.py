"""The picture of this lab. It calls the learner's code and returns a chart."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from redispatch_checks.databases import SCHEMA

from pytest_agentlab.reports.pictures import picture
from pytest_agentlab.reports.plots import Spans

WRITES = ("UPDATE", "INSERT", "REPLACE")


@picture("dispatch_retest", "find_task")
def race(lab, clock):
    """**Your race.** Worker B gets the same notice just before worker A's first write. The last two
    rows are your `dispatch_retest`: only one of them should retest.
    """
    rows = {}
    for name, dispatch in {
        "no transaction": without_transaction,
        "dispatch_retest": lambda db: lab.dispatch_retest(db, "X", "review-1", 1).name,
    }.items():
        with tempfile.TemporaryDirectory() as folder:
            decisions, spans = run_both(dispatch, Path(folder, "tasks.db"))
        for worker in "AB":
            rows[f"{name}\n{worker}: {decisions[worker]}"] = spans[worker]
    return Spans("Two workers, one notice", rows, "SQL statements, in the order that they run")


def without_transaction(db):
    if db.execute("SELECT 1 FROM decisions WHERE notice_id = 'review-1'").fetchall():
        return "DUPLICATE"
    db.execute("UPDATE tasks SET retry_count = retry_count + 1")
    db.execute("INSERT INTO decisions VALUES (NULL, 'X', 'review-1', 'retest')")
    return "RETEST"


def run_both(dispatch, path):
    """Each worker's decision and statements. If B meets a lock, it runs once A has finished."""
    decisions, statements, arrival = {}, [], None

    def run(worker):
        # With no time-out, a lock raises at once. A could not go on while B waited in this thread.
        with closing(sqlite3.connect(path, isolation_level=None, timeout=0)) as db:
            db.set_trace_callback(lambda sql: before(worker, sql.split()[0].upper()))
            decisions[worker] = dispatch(db)

    def before(worker, verb):
        nonlocal arrival
        if worker == "A" and verb in WRITES and arrival is None:
            arrival = len(statements)
            try:
                run("B")
            except sqlite3.OperationalError:
                del statements[arrival:]
        statements.append((worker, verb))

    with closing(sqlite3.connect(path)) as db:
        db.executescript(f"{SCHEMA}; INSERT INTO tasks VALUES ('X', 'failed', 0, 0);")
    run("A")
    spans = {"A": [], "B": []}
    if "B" not in decisions:
        if arrival is not None:
            spans["B"].append((arrival, len(statements), "waits for the lock", "wait"))
        run("B")
    for at, (worker, verb) in enumerate(statements):
        spans[worker].append((at, at + 1, verb, "bad" if verb == "UPDATE" else "work"))
    return decisions, spans
