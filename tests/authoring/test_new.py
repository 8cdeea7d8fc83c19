"""`agentlab new` starts a lab that works as it is; and what a learner sees of hidden checks."""

import pytest
from authoring_kit import HIDDEN, agentlab, files_in, write_course
from toy import run_pytest

from pytest_agentlab.authoring.strictness import is_strict
from pytest_agentlab.basics.course import Lab


def test_a_new_lab_in_an_empty_folder_is_built_and_passes_its_audit(tmp_path):
    assert "solutions/01_knob/knob.py" in agentlab(tmp_path, "new", "01_knob").output
    assert agentlab(tmp_path, "build", "--check").exit_code == 0
    done = agentlab(tmp_path, "audit", "--jobs=1")
    assert done.exit_code == 0, done.output
    assert "earns 100 of 100" in done.output
    assert "ok   rules          2 of 2 have a wrong answer" in done.output
    assert is_strict(Lab(tmp_path / "labs/01_knob"))


def test_a_new_lab_joins_the_course_around_it_and_touches_nothing_else(tmp_path):
    before = files_in(write_course(tmp_path))
    assert agentlab(tmp_path / "labs/01_shop", "new", "Word-Count").exit_code == 0
    assert files_in(tmp_path).items() > before.items()
    assert (tmp_path / "labs/Word-Count/word_count.py").exists()


def test_a_folder_beside_some_labs_folder_becomes_a_course_of_its_own(tmp_path):
    for name in ("labs", "mine"):
        (tmp_path / name).mkdir()
    agentlab(tmp_path / "mine", "new", "knob")
    assert (tmp_path / "mine/labs/knob/knob.py").exists()


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("01_shop", "already exists"),
        ("02_shop", "as in 01_shop"),
        ("02_random", "would hide the Python module"),
        ("pytest", "would hide the Python module"),
        ("demo", "a meaning of its own"),
        ("class", "a meaning of its own"),
        ("../up", "cannot name a lab"),
        ("two words", "cannot name a lab"),
        ("07", "cannot name a lab"),
    ],
)
def test_a_bad_name_is_refused_and_nothing_is_written(tmp_path, name, cause):
    before = files_in(write_course(tmp_path))
    done = agentlab(tmp_path, "new", name)
    assert (done.exit_code, cause in done.output) == (1, True)
    assert files_in(tmp_path) == before


def test_the_learner_is_told_how_many_points_are_hidden(tmp_path):
    run = run_pytest(write_course(tmp_path, hidden=HIDDEN), "labs/", "--lab-from=solutions")
    assert [run.result[key] for key in ("score", "max_score", "hidden_points")] == [100, 100, 25]
    assert any("25" in line and "hidden" in line for line in run.screen.splitlines())
    assert "Is right about any total" not in run.screen
