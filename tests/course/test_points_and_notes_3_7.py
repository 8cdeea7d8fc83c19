"""In labs 3 and 7, points follow the size of a mistake, and newer signals cost none."""

from pathlib import Path

import pytest

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.authoring.overlay import Overlay
from pytest_agentlab.authoring.stubs import Solution
from pytest_agentlab.basics.course import find_lab
from pytest_agentlab.processes.client import open_grader

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


def grade(name, *overlays):
    """The results of the solution, and then of each of these right or wrong answers."""
    lab = find_lab(ROOT, name)
    solution = Solution.read(lab.solution_path)
    paths = [lab.solution_folder / f"{overlay}.py" for overlay in overlays]
    sources = [solution.source, *(Overlay.read(path, solution).source for path in paths)]
    with open_grader(lab) as grader:
        return [grader.grade(Answer.from_text(lab.answer_name, source)) for source in sources]


def ungraded(result):
    return " ".join(check.note for check in result.checks if "Not graded" in (check.note or ""))


def test_lab_3():
    solution, older, strips = grade("3", "right/transcript", "wrong/loop_strips_the_answer")
    assert (solution.score, ungraded(solution)) == (100, "")
    assert older.score == 100
    for missed in ("schema_enforcement_failed", "enforced_spend_limit_reached", "does not obey"):
        assert missed in ungraded(older)
    assert strips.score == 98


def test_lab_7():
    overlays = "right/graded_signals_only", "wrong/naive_agent", "wrong/always_sleeps_ten_minutes"
    solution, older, naive, sleeps = grade("7", *overlays)
    assert (solution.score, ungraded(solution)) == (100, "")
    assert older.score == 100
    for missed in ("insufficient_quota", "enforced_spend_limit_reached"):
        assert missed in ungraded(older)
    assert "asctime" in ungraded(older)
    assert naive.score == 0
    assert sleeps.score <= 81
