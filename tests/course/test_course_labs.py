"""What holds for every lab of this course. `agentlab audit` goes much further, in CI."""

from pathlib import Path

import pytest

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.course import find_lab, find_labs
from pytest_agentlab.processes.client import open_grader

COURSE = Path(__file__).parents[2]


@pytest.mark.parametrize("lab", find_labs(COURSE), ids=lambda lab: lab.id)
def test_the_stub_is_all_to_do_and_the_solution_scores_100(lab):
    # The extra line sends the stub through a worker, and puts the tamper guard on full alert.
    extra = "\nimport pytest\n"
    with open_grader(lab) as grader:
        untouched = grader.grade(Answer.from_text("stub.py", lab.manifest.stub))
        stub = grader.grade(Answer.from_text("stub.py", lab.manifest.stub + extra))
        solution = grader.grade(
            Answer.from_text("a.py", lab.solution_path.read_text("utf-8") + extra)
        )
    assert {task.status for task in stub.tasks if task.max_score} == {"todo"}
    assert [task.status for task in stub.tasks] == [task.status for task in untouched.tasks]
    if unable := [check.message for check in solution.checks if "could not run" in check.message]:
        pytest.skip(unable[0])
    assert (solution.score, solution.max_score, solution.notes, solution.review) == (
        100,
        100,
        [],
        [],
    )


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_lab_1_gives_the_same_verdicts_under_any_seed(seed):
    lab = find_lab(COURSE, "1")
    with open_grader(lab, seed) as grader:
        stub = grader.grade(Answer.from_text("stub.py", lab.manifest.stub + "\n# touched\n"))
        solution = grader.grade(Answer.from_bytes("a.py", lab.solution_path.read_bytes()))
    assert [task.status for task in stub.tasks[:5]] == ["todo"] * 5
    assert (stub.score, solution.score) == (0, 100)
