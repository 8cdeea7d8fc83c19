"""`agentlab hint`."""

import os
import subprocess
import sys

import pytest
import toy
from click.testing import CliRunner

from pytest_agentlab.basics.course import Lab
from pytest_agentlab.cli import main
from pytest_agentlab.processes.client import Grader


def section(task):
    folds = (
        f"<details><summary>Hint {n}</summary>\n\n{task} {n}.\n\n</details>" for n in (1, 2, 3)
    )
    return f"## `{task}`\n" + "\n".join(folds) + "\n"


@pytest.fixture
def lab(tmp_path, monkeypatch):
    lab = toy.write_lab(tmp_path)
    sections = map(section, ("double", "is_even", "Waiter.wait"))
    (lab.folder / "README.md").write_text("# Toy\n" + "".join(sections))
    monkeypatch.chdir(tmp_path)
    return lab


def hint(*arguments):
    return CliRunner().invoke(main, ["hint", *arguments]).output


def test_a_named_tasks_hints_come_one_at_a_time_and_then_all_together(lab):
    assert hint("wait") == (
        "Hint 1 of 3 for wait (01_toy)\n\n  Waiter.wait 1.\n\nRun it again for the next hint.\n"
    )
    assert "double 1." in hint("double")
    assert "wait 2." in (second := hint("Waiter.wait")) and "wait 1." not in second
    assert "wait 3." in hint("wait")
    assert hint("wait").count("of 3 for wait") == 3


def test_without_a_name_it_is_the_next_step_and_an_unchanged_lab_is_not_graded_again(
    lab, monkeypatch
):
    assert "double 1." in hint()
    lab.answer_path.write_text(toy.answer(is_even="raise NotImplementedError", wait="return 1"))
    assert "wait 1." in hint()
    monkeypatch.setattr(Grader, "grade", None)
    assert "wait 2." in hint()


def test_the_next_step_follows_the_handouts_order(lab):
    sections = map(section, ("is_even", "Waiter.wait", "double"))
    (lab.folder / "README.md").write_text("# Toy\n" + "".join(sections))
    assert "is_even 1." in hint()
    assert "is_even 2." in hint()  # this time from the remembered result


def test_a_finished_lab_leads_to_the_next(lab):
    lab.answer_path.write_text(toy.SOLUTION)
    assert hint() == "Every check of the course passes, so no hint is needed.\n"
    (toy.write_lab(lab.course, "02_b", "b").folder / "README.md").write_text(section("double"))
    assert "Hint 1 of 3 for double (02_b)" in hint()
    assert "choose one with --lab" in hint("double")
    assert "Hint 1 of 3 for double (01_toy)" in hint("double", "--lab", "1")
    assert hint("1") == "Every check of 01_toy passes, so no hint is needed.\n"


def test_a_syntax_error_spends_no_hint(lab):
    lab.answer_path.write_text(toy.STUB + "(")
    assert hint().startswith("Repair this first. Syntax error in toy.py")
    assert "double 1." in hint("double")


def test_an_unknown_task_gets_a_suggestion(lab):
    assert hint("dubble") == "Error: no task called 'dubble' has hints; did you mean double?\n"


@pytest.mark.parametrize("saved", ["{", "[]", '{"01_toy/double": "x"}', '{"01_toy/double": -4}'])
def test_a_damaged_record_starts_the_hints_again(lab, saved):
    (lab.course / ".agentlab").mkdir()
    (lab.course / ".agentlab" / "hints.json").write_text(saved)
    assert "double 1." in hint("double")


def test_where_nothing_can_be_remembered_it_says_so(lab):
    (lab.course / ".agentlab").touch()
    assert "cannot be written, so read the rest in labs/01_toy/README.md" in hint("double")


@pytest.mark.parametrize("fence", ["~~~\n# wait\n~~~", "````\n```\n# wait\n````", "    # wait"])
def test_a_comment_in_a_block_of_code_is_no_heading(lab, fence):
    handout = section("double").replace("`\n", f"`\n\n{fence}\n\n", 1)
    (lab.folder / "README.md").write_text(f"{fence}\n\n# Toy\n{handout}")
    assert "double 1." in hint("double")
    assert Lab(lab.folder).title == "Toy"


def test_a_character_that_the_output_lacks_does_not_stop_a_command(lab):
    text = section("double").replace("double 1.", "Größe → 两倍")
    (lab.folder / "README.md").write_text(text, encoding="utf-8")
    command = [sys.executable, "-m", "pytest_agentlab", "hint", "double"]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=True
    )
    assert r"Größe \u2192 \u4e24\u500d" in done.stdout.decode("cp1252")
