"""Lab 6, beyond its audit: the demo, the handout's claims, and a race that is not staged."""

import shutil
import sqlite3
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from runpy import run_path
from types import SimpleNamespace

import pytest

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.authoring.overlay import Overlay
from pytest_agentlab.authoring.stubs import Solution
from pytest_agentlab.basics.course import find_lab
from pytest_agentlab.processes.client import open_grader

LAB = find_lab(Path(__file__).parents[2], "06_redispatch")


@pytest.fixture(scope="module")
def solution():
    return SimpleNamespace(**run_path(str(LAB.solution_path)))


@pytest.fixture
def db(solution, tmp_path):
    with closing(solution.connect(tmp_path / "tasks.db")) as db:
        db.executescript(solution.SCHEMA)
        yield db


def demo(tmp_path, source):
    """What the demo says of the naive dispatcher, and of `source`."""
    folder = shutil.copytree(LAB.folder, tmp_path / "lab")
    (folder / "redispatch.py").write_text(source, "utf-8")
    done = subprocess.run([sys.executable, folder / "demo.py"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split("with your redispatch.py")


def test_the_demo_shows_the_failure_and_what_is_left_to_do(tmp_path):
    naive, yours = demo(tmp_path, LAB.manifest.stub)
    assert "0 retests so far: " + "RETEST-" * 5 in naive
    assert "migrate_legacy is still to do" in yours


def test_the_demo_shows_the_repair(tmp_path):
    _, yours = demo(tmp_path, LAB.solution_path.read_text("utf-8"))
    decisions = [line.split()[-1] for line in yours.splitlines() if line.startswith("review")]
    assert decisions == ["ESCALATE", "IGNORE", "RETEST", "DUPLICATE", "RETEST"]
    assert yours.endswith("DEV-S~-DATABASE  escalated  5\nDEV-S~SE-MOBILE  pending    2\n")


def test_the_checks_use_the_schema_that_the_learner_sees(db):
    def columns(db):
        return [db.execute(f"PRAGMA table_info({t})").fetchall() for t in ("tasks", "decisions")]

    with closing(sqlite3.connect(":memory:")) as theirs:
        theirs.executescript(run_path(str(LAB.folder / "redispatch_checks/databases.py"))["SCHEMA"])
        assert columns(theirs) == columns(db)


def test_the_handouts_report_is_the_solutions(solution, db):
    rows = [
        ("DEV-A", "passed", 0),
        ("DEV-SYNC-DATABASE", "pending", 2),
        ("DEV-SYNC-DATABASE-MOBILE", "escalated", 3),
    ]
    db.executemany("INSERT INTO tasks VALUES (?, ?, ?, 0)", rows)
    report = "\n".join(solution.status_report(db))
    assert f"```text\n{report}\n```" in (LAB.folder / "README.md").read_text("utf-8")


def test_four_real_workers_retest_three_times_and_escalate_once(solution, db, tmp_path):
    db.execute("INSERT INTO tasks VALUES ('X', 'failed', 0, 0)")

    def worker(_):
        with closing(solution.connect(tmp_path / "tasks.db")) as own:
            own.execute("PRAGMA synchronous = OFF")
            return [solution.dispatch_retest(own, "X", f"review-{n}", n).value for n in range(6)]

    with ThreadPoolExecutor(4) as pool:
        decisions = Counter(sum(pool.map(worker, range(4)), []))
    assert decisions == {"retest": 3, "escalate": 1, "ignore": 2, "duplicate": 18}
    assert solution.find_task(db, "X") == solution.Task("X", "escalated", 3, 3)


@pytest.fixture(scope="module")
def grader():
    with open_grader(LAB) as grader:
        yield grader


def test_the_tasks_are_worth_what_the_handout_says(grader):
    points = Counter()
    for check in grader.checks:
        points[check.task] += check.points
    assert list(points.values()) == [15, 15, 30, 25, 15]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "task", "lost", "hint"),
    [
        ("find_glob", "find_task", 3, "GLOB has wildcards"),
        ("find_falls_back", "find_task", 1, "just as you were given it"),
        ("dispatch_like", "dispatch_retest", 2, "reached another row"),
        ("dispatch_plain_begin", "dispatch_retest", 5, "a plain BEGIN does not"),
        ("dispatch_reads_before_the_lock", "dispatch_retest", 5, "you read before that"),
        ("dispatch_open_after_early_failure", "dispatch_retest", 2, "a commit or a rollback"),
        ("migrate_no_tie_break", "migrate_legacy", 4, "In a tie"),
        ("report_counts_bytes", "status_report", 1, "counting bytes"),
    ],
)
def test_one_mistake_costs_once_and_gets_its_own_hint(grader, name, task, lost, hint):
    path = LAB.solution_folder / "wrong" / f"{name}.py"
    source = Overlay.read(path, Solution.read(LAB.solution_path)).source
    result = grader.grade(Answer.from_text("redispatch.py", source), tasks=[task])
    points = sum(check.points for check in grader.checks if check.task == task)
    assert points - result.score == lost
    assert hint in next(check.hint for check in result.checks if check.status == "failed")
