"""The pictures and worked examples of labs 4 to 6 show what the reference solutions do."""

import asyncio
import os
from pathlib import Path
from runpy import run_path
from types import SimpleNamespace

import pytest

from pytest_agentlab import Clock
from pytest_agentlab.basics.course import find_lab

COURSE = Path(__file__).parents[2]


def solution(lab_id):
    return SimpleNamespace(**run_path(str(find_lab(COURSE, lab_id).solution_path)))


@pytest.fixture
def rows_of(monkeypatch):
    def draw(lab_id, name):
        folder = find_lab(COURSE, lab_id).folder
        monkeypatch.syspath_prepend(folder)
        picture, lab = run_path(str(folder / "pictures.py"))[name], solution(lab_id)
        with Clock() as clock:
            chart = picture(lab, clock)
            return (asyncio.run(chart) if asyncio.iscoroutine(chart) else chart).rows

    return draw


def labels(rows):
    return [(name.split("\n")[1], [span[2] for span in row]) for name, row in rows.items()]


def test_the_loop_ends_in_three_ways(rows_of):
    assert labels(rows_of("04_qa_loop", "rounds")) == [
        ("APPROVED", ["error", "rejected", "fix", "approved"]),
        ("NEEDS_PERSON", ["rejected", "fix", "rejected", "fix", "rejected"]),
        ("TOO_MANY_ERRORS", ["error"] * 3),
    ]


def test_a_subtask_waits_for_its_file_and_a_stage_for_the_one_before(rows_of):
    rows = rows_of("04_qa_loop", "pipeline")
    assert [row[-1][:2] for row in rows.values()] == [(0, 10), (10, 20), (0, 10), (20, 30)]


def test_a_lost_reply_is_settled_in_four_ways(rows_of):
    assert labels(rows_of("05_workspace", "doubt")) == [
        ("raises NeedsPerson", ["send: ReplyLost"]),
        ("returns", ["send: ReplyLost", "lookup: receipt"]),
        ("returns", ["send: ReplyLost", "lookup: None", "wait", "send: receipt"]),
        ("returns", ["send: ReplyLost", "wait", "send: receipt"]),
    ]


def test_only_the_lock_prevents_a_second_retest(rows_of):
    workers = labels(rows_of("06_redispatch", "race"))
    assert [name for name, _ in workers] == ["A: RETEST", "B: RETEST", "A: RETEST", "B: DUPLICATE"]
    assert workers[3][1][0] == "waits for the lock"


def test_an_issue_recurs_in_the_fourth_review():
    lab, history = solution("04_qa_loop"), []
    titles = ["No rollback.", "Slow query", "no rollback", "NO ROLLBACK"]
    found = [lab.detect_recurring_issues([lab.Issue("1", t, "low", "")], history) for t in titles]
    assert list(map(len, found)) == [0, 0, 0, 1]


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="The example needs process groups.")
def test_the_command_times_out_and_keeps_its_output(tmp_path):
    argv = ["sh", "-c", "sleep 60 & echo started; wait"]
    run = solution("05_workspace").run_command(argv, cwd=tmp_path, log_dir=tmp_path, timeout=1)
    result = asyncio.run(run)
    assert (result.timed_out, result.output) == (True, "started\n")
