"""The `git_repo` fixture: real, cheap, and deaf to the user's own git set-up."""

import os
import shutil
import subprocess

import pytest

from pytest_agentlab.sim.git import GitMissing, temporary_repo

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


def plain_git(*arguments, cwd, **options):
    """Git as the code under test would run it."""
    return subprocess.run(["git", *arguments], cwd=cwd, capture_output=True, text=True, **options)


def test_commits_are_real_and_the_repository_is_a_path(git_repo):
    commit = git_repo.commit("Start", {"src/价格 表.py": "RATE = 1\n"})

    assert plain_git("rev-parse", "main", cwd=git_repo).stdout.strip() == commit
    assert git_repo.git("show", "HEAD:src/价格 表.py") == "RATE = 1"
    assert (git_repo / "src/价格 表.py").read_bytes() == b"RATE = 1\n"
    assert f"{git_repo}" == os.fspath(git_repo) == str(git_repo.path)


def test_output_keeps_its_leading_space(git_repo):
    git_repo.commit(files={"a.py": "1"})
    git_repo.write("a.py", b"22")

    assert git_repo.git("status", "--porcelain") == " M a.py"


@pytest.mark.parametrize("command", [("pack-refs", "--all"), ("checkout", "--detach")])
def test_head_is_found_wherever_git_keeps_it(git_repo, command):
    commit = git_repo.commit()
    git_repo.git(*command)

    assert git_repo.head() == commit


def test_a_failed_command_says_what_git_said(git_repo):
    with pytest.raises(subprocess.CalledProcessError, match="nowhere"):
        git_repo.git("checkout", "nowhere")


def test_a_copy_is_independent(git_repo, tmp_path):
    start = git_repo.commit(files={"a.py": "1"})
    copy = git_repo.copy(tmp_path / "copy")

    assert copy.git("status", "--porcelain") == ""
    assert copy.commit(files={"a.py": "2"}) != start
    assert (git_repo.head(), (git_repo / "a.py").read_text()) == (start, "1")


def test_the_same_commits_have_the_same_ids(git_repo, tmp_path):
    with temporary_repo(tmp_path / "other") as other:
        assert other.commit(files={"a.py": "1"}) == git_repo.commit(files={"a.py": "1"})
    assert git_repo.git("log", "--format=%as %cs") == "2026-01-15 2026-01-15"


def test_the_users_configuration_hooks_and_ignore_file_do_not_count(tmp_path, monkeypatch):
    home = tmp_path / "home"
    (home / ".config/git").mkdir(parents=True)
    (home / ".config/git/ignore").write_text("*.py\n")
    (home / "pre-commit").write_text("#!/bin/sh\nexit 1\n")
    (home / "pre-commit").chmod(0o755)
    (home / ".gitconfig").write_text(
        f"[core]\nhooksPath = {home.as_posix()}\n[status]\nshowUntrackedFiles = no\n"
    )
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    monkeypatch.setenv("GIT_CONFIG_SYSTEM", str(home / ".gitconfig"))
    monkeypatch.setenv("GIT_AUTHOR_NAME", "student01")

    with temporary_repo(tmp_path / "repo") as repo:
        repo.write("a.py", "1")
        assert plain_git("status", "--porcelain", cwd=repo).stdout == "?? a.py\n"
        plain_git("add", ".", cwd=repo, check=True)
        plain_git("commit", "-m", "Start", cwd=repo, check=True)
        assert repo.git("log", "--format=%an") == "Agent Lab"


def test_git_variables_are_set_aside_and_come_back(git_repo, tmp_path, monkeypatch):
    start = git_repo.commit()
    monkeypatch.setenv("GIT_DIR", str(git_repo / ".git"))
    before = dict(os.environ)

    with temporary_repo(tmp_path / "inner") as inner:
        plain_git("commit", "--allow-empty", "-m", "Inner", cwd=inner, check=True)
        assert inner.git("log", "--format=%s") == "Inner"

    assert git_repo.head() == start
    assert dict(os.environ) == before
    assert not inner.path.exists()


def test_git_never_climbs_out_into_an_enclosing_checkout(git_repo):
    with temporary_repo(git_repo / "tmp/test/repo") as inner:
        shutil.rmtree(inner / ".git")
        for folder in (inner.path, inner.path.parent):
            assert plain_git("status", cwd=folder).returncode == 128


def test_a_folder_with_files_in_it_is_refused_and_kept(tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")

    with pytest.raises(FileExistsError, match="not empty"), temporary_repo(tmp_path):
        pass

    assert os.listdir(tmp_path) == ["thesis.txt"]


def test_missing_git_is_one_line(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))

    with pytest.raises(GitMissing) as caught, temporary_repo(tmp_path / "repo"):
        pass

    assert str(caught.value) == "git is not installed, or not on the PATH"
