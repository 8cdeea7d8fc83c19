"""Lab 2, beyond its audit: the demo, what the handout leaves open, and the learner's checkout."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.authoring.overlay import Overlay
from pytest_agentlab.authoring.stubs import Solution
from pytest_agentlab.basics.course import find_lab
from pytest_agentlab.processes.client import open_grader

LAB = find_lab(Path(__file__).parents[2], "02_recovery")
SOLUTION = LAB.solution_path.read_text("utf-8")
FOLDER = "labs/02_recovery"


def lay_out(course, source):
    shutil.copytree(LAB.folder, course / FOLDER, ignore=shutil.ignore_patterns("__pycache__"))
    (course / FOLDER / "recovery.py").write_text(source, "utf-8")


def python(course, *arguments):
    return subprocess.run([sys.executable, *arguments], cwd=course, capture_output=True, text=True)


def demo(course, source):
    """What the demo says of the naive agent, and of `source`."""
    lay_out(course, source)
    done = python(course, f"{FOLDER}/demo.py")
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split("with your recovery.py")


def test_the_demo_shows_four_failures_and_what_is_left_to_do(git_repo):
    naive, yours = demo(git_repo.path, LAB.manifest.stub)
    for failure in ("came back after 2 s", "left 0 bytes", "`def login(:`", "made 600 calls"):
        assert failure in naive
    assert yours.count("is still to do") == 4


def test_the_demo_shows_the_repairs(git_repo):
    _, yours = demo(git_repo.path, SOLUTION)
    for repair in ("came back after 600 s", "a whole plan", "`print('hello')`", "made 9 calls"):
        assert repair in yours


@pytest.mark.parametrize("command", [[f"{FOLDER}/demo.py"], ["-m", "pytest", FOLDER, "-krollback"]])
def test_a_reset_without_a_directory_spares_the_learners_checkout(git_repo, command):
    wrong = LAB.solution_folder / "wrong/recover_no_directory.py"
    lay_out(git_repo.path, Overlay.read(wrong, Solution.read(LAB.solution_path)).source)
    git_repo.commit("Start", {"notes.txt": "old"})
    git_repo.write("notes.txt", "an hour of work")
    said = python(git_repo.path, *command).stdout
    assert said.count("`def login(:`") == 2 or "HEAD is the memory's last good commit" in said
    assert (git_repo / "notes.txt").read_text() == "an hour of work"


def test_without_git_its_two_tasks_say_so_and_the_others_are_graded(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with open_grader(LAB) as grader:
        result = grader.grade(Answer.from_text("recovery.py", SOLUTION))
    unpassed = {task.id: task.status for task in result.tasks if task.status != "passed"}
    assert unpassed == {"review_attempt": "error", "execute_recovery": "error"}
    assert {check.message for check in result.checks if check.message} == {
        "This check could not run: git is not installed, or not on the PATH"
    }


def test_looking_for_resume_once_a_second_is_allowed():
    source = SOLUTION.replace("POLL_SECONDS = 30", "POLL_SECONDS = 1")
    assert source != SOLUTION
    with open_grader(LAB) as grader:
        result = grader.grade(Answer.from_text("recovery.py", source), tasks=["wait_for_resume"])
    assert result.score == 20
