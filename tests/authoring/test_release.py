"""`agentlab release` hands out no secret, and a second release costs nobody their work."""

import os
import subprocess

import pytest
from authoring_kit import HIDDEN, SOLUTION, agentlab, edit, files_in, git, write, write_course
from toy import run_pytest

from pytest_agentlab.authoring import workspace

STUB = "labs/01_shop/shop.py"


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return write_course(tmp_path / "course")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "hand out"


@pytest.fixture(autouse=True)
def small_package(request, tmp_path, monkeypatch):
    """Most of these tests are about git, and need not commit the whole package each time."""
    if "whole_package" not in request.node.name:
        write(tmp_path, {"site/pytest_agentlab/__init__.py": ""})
        monkeypatch.setattr(workspace, "PACKAGE", tmp_path / "site/pytest_agentlab")


def release(course, out, *options):
    done = agentlab(course, "release", out, *options)
    assert done.exit_code == 0, done.output
    return done.output


def refusal(course, out):
    before = files_in(out)
    done = agentlab(course, "release", out)
    assert done.exit_code == 1
    work = {name: data for name, data in files_in(out).items() if not name.startswith(".git/")}
    assert work == {name: data for name, data in before.items() if not name.startswith(".git/")}
    return done.output


def commit(folder, files):
    write(folder, files)
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message=Mine")


def reword(course):
    edit(course / "solutions/01_shop/shop.py", '"""A shop."""', '"""A store."""')
    agentlab(course, "build")


def test_main_is_all_to_do_and_solutions_earns_full_marks_with_the_whole_package(course, out):
    assert "Sharing this folder itself publishes every answer." in release(course, out)
    assert set(run_pytest(out, "labs/").statuses.values()) == {"todo"}
    git(out, "switch", "--quiet", "solutions")
    assert run_pytest(out, "labs/").result["score"] == 100
    assert git(out, "diff", "--name-only", "main") == STUB
    assert "+    return 0 if total >= _FREE_FROM else 5" in git(out, "diff", "main")


def test_no_object_reachable_from_main_holds_a_secret(course, out):
    secrets = {
        "solutions/01_shop/test_hidden.py": HIDDEN,
        "solutions/01_shop/wrong/strict.py": "confidential",
        "labs/01_shop/.env": "confidential",
        "labs/01_shop/shop.py~": "confidential",
        "labs/01_shop/__pycache__/shop.pyc": "confidential",
        "labs/01_shop/.ipynb_checkpoints/a.ipynb": "confidential",
        "labs/01_shop/marks.csv": "confidential",
        "labs/02_exam/README.md": "confidential",
        "solutions/02_exam/exam.py": "confidential",
        ".gitignore": "marks.csv\n",
    }
    write(course, secrets | {"labs/01_shop/data/prices.csv": "kept"})
    git(course, "init", "--quiet")
    agentlab(course, "build")
    release(course, out)
    reword(course)
    (course / STUB).write_text("confidential work")
    release(course, out)
    names = [line.split()[0] for line in git(out, "rev-list", "--objects", "main").splitlines()]
    reachable = subprocess.check_output(
        ["git", "cat-file", "--batch"], cwd=out, input="\n".join(names).encode()
    )
    assert b"raise NotImplementedError" in reachable
    assert (out / "labs/01_shop/data/prices.csv").read_text() == "kept"
    for secret in (b"confidential", b"_FREE_FROM", b"self.taken +="):
        assert secret not in reachable
    assert "confidential" not in git(out, "log", "--patch", "solutions")


@pytest.mark.parametrize("how", ["edited copy", "copy of a hidden check", "link"])
def test_a_solution_left_in_labs_stops_the_release(course, out, how):
    stray, solution = course / "labs/01_shop/old.py", course / "solutions/01_shop/shop.py"
    write(course, {"solutions/01_shop/test_hidden.py": HIDDEN, "solutions/01_shop/key.txt": "42"})
    agentlab(course, "build")
    if how == "link":
        stray.symlink_to(solution.with_name("key.txt"))
    else:
        stray.write_text(solution.read_text() + "# old" if how == "edited copy" else HIDDEN)
    assert "old.py holds something from solutions/" in refusal(course, out)
    assert not out.exists()


def test_a_learner_merges_a_second_release_and_keeps_their_work(course, out, tmp_path):
    write_course(course, "02_store")
    release(course, out, "--lab=1")
    assert not (out / "labs/02_store").exists()
    git(tmp_path, "clone", "--quiet", out, "learner")
    learner = tmp_path / "learner"
    mine = (learner / STUB).read_text().replace("raise NotImplementedError", "return 5", 1)
    commit(learner, {STUB: mine})
    reword(course)
    assert f"{STUB} changed" in release(course, out, "--lab=2")
    git(learner, "pull", "--quiet", "--no-rebase", "--no-edit")
    assert (learner / STUB).read_text() == mine.replace("A shop.", "A store.")
    assert (learner / "labs/02_store/store.py").exists()


def test_releasing_nothing_new_adds_no_commit(course, out):
    release(course, out)
    tips = git(out, "rev-parse", "main", "solutions")
    assert "is up to date" in release(course, out)
    assert git(out, "rev-parse", "main", "solutions") == tips


def test_the_instructors_own_commits_stay_on_both_branches(course, out):
    release(course, out)
    commit(out, {"README.md": "Our course\n", "SYLLABUS.md": "Week 1\n"})
    git(out, "switch", "--quiet", "solutions")
    commit(out, {"NOTES.md": "For staff\n"})
    reword(course)
    release(course, out)
    assert git(out, "branch", "--show-current") == "solutions"
    assert git(out, "show", "main:README.md") == "Our course"
    assert "A store." in git(out, "show", f"main:{STUB}")
    assert git(out, "diff", "--name-only", "main").split() == ["NOTES.md", STUB]


def test_a_fresh_clone_of_a_release_can_be_released_to(course, out, tmp_path):
    release(course, out)
    git(tmp_path, "clone", "--quiet", out, "again")
    reword(course)
    release(course, tmp_path / "again")
    for branch in ("main", "solutions"):
        assert git(tmp_path / "again", "rev-list", "--count", f"{branch}..origin/{branch}") == "0"
        assert "A store." in git(tmp_path / "again", "show", f"{branch}:{STUB}")


def test_a_lab_that_left_the_course_stays_as_it_was_released(course, out):
    write_course(course, "02_store")
    release(course, out)
    (course / "labs/01_shop").rename(course / "retired")
    write(course, {"labs/02_store/data.txt": "new"})
    release(course, out)
    assert (
        git(out, "diff", "--name-only", "main~", "main", "--", "labs") == "labs/02_store/data.txt"
    )
    assert "_FREE_FROM" in git(out, "show", f"solutions:{STUB}")


def test_nobodys_files_are_overwritten(course, out):
    write(out, {"thesis.txt": "mine"})
    assert "is not empty and is no earlier release" in refusal(course, out)
    (out / "thesis.txt").unlink()
    release(course, out)
    write(out, {STUB: "mine"})
    assert "has changes that are not committed" in refusal(course, out)
    commit(out, {})
    reword(course)
    assert f"clash with this release in {STUB}" in refusal(course, out)
    assert git(out, "status", "--porcelain") == ""


def test_an_untracked_file_is_not_overwritten(course, out):
    release(course, out)
    write(out, {"labs/01_shop/data.txt": "mine"})
    write(course, {"labs/01_shop/data.txt": "theirs"})
    assert "labs/01_shop/data.txt" in refusal(course, out)


def test_another_repository_is_refused_but_an_empty_one_is_used(course, out, tmp_path):
    git(tmp_path, "init", "--quiet", "--initial-branch=main", "other")
    commit(tmp_path / "other", {"a.txt": "a"})
    assert "no earlier release" in refusal(course, tmp_path / "other")
    git(tmp_path, "init", "--quiet", "--initial-branch=master", out)
    release(course, out)
    assert git(out, "branch", "--show-current") == "main"


def test_a_lab_that_changed_since_its_build_is_refused(course, out):
    edit(course / "solutions/01_shop/shop.py", "A shop.", "A store.")
    assert "run `agentlab build`" in refusal(course, out)


def test_a_missing_git_is_one_line(course, out, monkeypatch):
    monkeypatch.setenv("PATH", str(out))
    assert refusal(course, out) == "Error: git is not installed, or not on the PATH\n"


def test_a_later_release_adds_only_the_labs_that_are_asked_for(course, out):
    write_course(course, "02_store")
    release(course, out, "--lab=1")
    assert "Not released: 02_store" in release(course, out)
    assert "02_store" not in git(out, "log", "--all", "--name-only")


def test_one_labs_answers_are_published_while_the_next_is_open(course, out, tmp_path):
    write_course(course, "02_store", SOLUTION.replace("_FREE_FROM", "_STILL_SECRET"))
    release(course, out, "--answers=1")
    reword(course)
    assert "with the answers to 01_shop\n" in release(course, out)
    history = git(out, "log", "--patch", "answers")
    assert ("_FREE_FROM" in history, "_STILL_SECRET" in history) == (True, False)
    assert "A store." in git(out, "show", f"answers:{STUB}")
    git(tmp_path, "init", "--quiet", "--bare", "public")
    with pytest.raises(subprocess.CalledProcessError):
        git(out, "push", "--quiet", "--all", tmp_path / "public")
    git(out, "push", "--quiet", tmp_path / "public", "main", "answers")
    assert "_STILL_SECRET" not in git(tmp_path / "public", "log", "--all", "--patch")
    release(course, out, "--answers=2")
    assert git(out, "diff", "answers", "solutions") == ""
