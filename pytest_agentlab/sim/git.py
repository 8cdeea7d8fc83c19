"""A real git repository to throw away, cut off from the user's configuration and checkouts."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

# No maintenance, since it starts a process after each commit. The user's ignore and attributes
# files are read even when no configuration names them.
_SETTINGS = f"""\
[user]
    name = Agent Lab
    email = agentlab@example.invalid
[init]
    defaultBranch = main
[core]
    autocrlf = false
    excludesFile = {os.devnull}
    attributesFile = {os.devnull}
[commit]
    gpgSign = false
[gc]
    auto = 0
[maintenance]
    auto = false
"""
# With a fixed date, the same commits have the same ids on every run.
_DATES = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2026-01-15T12:00:00Z")


class GitMissing(Exception):
    """There is no git program to run."""


@dataclass(frozen=True)
class GitRepo:
    """A repository at `path`. It can be passed wherever a path can, and `repo / "a.py"` works."""

    path: Path

    def __fspath__(self) -> str:
        return str(self.path)

    def __str__(self) -> str:
        return str(self.path)

    def __truediv__(self, name: str | os.PathLike[str]) -> Path:
        return self.path / name

    def git(self, *arguments: str | os.PathLike[str]) -> str:
        """Run git here and return its output, less the last line break. A failure raises."""
        done = subprocess.run(
            ["git", *arguments],
            cwd=self.path,
            env=_DATES | dict(os.environ),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode:
            error = subprocess.CalledProcessError(
                done.returncode, done.args, done.stdout, done.stderr
            )
            error.add_note((done.stderr or done.stdout).strip())
            raise error
        return done.stdout.removesuffix("\n")

    def write(self, name: str, content: str | bytes) -> Path:
        """Write a file, and the folders that lead to it. Text is saved as UTF-8."""
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def commit(self, message: str = "Change", files: dict[str, str] | None = None) -> str:
        """Write `files`, commit every change in the worktree, and return the commit's id."""
        for name, content in (files or {}).items():
            self.write(name, content)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.head()

    def head(self) -> str:
        """The full id of the commit that is checked out."""
        try:  # the usual case needs no process
            branch = (self.path / ".git/HEAD").read_text("utf-8").strip().removeprefix("ref: ")
            return (self.path / ".git" / branch).read_text("utf-8").strip()
        except OSError:
            return self.git("rev-parse", "--verify", "HEAD")

    def copy(self, path: str | os.PathLike[str]) -> "GitRepo":
        """An independent copy, uncommitted work included. It starts no process."""
        shutil.copytree(self.path, path, symlinks=True)
        return GitRepo(Path(path).resolve())


@contextmanager
def temporary_repo(path: str | os.PathLike[str]) -> Iterator[GitRepo]:
    """Make a repository with no commits, on `main`, in a new or empty folder; remove it afterwards.

    Inside the block, every git command that this process starts ignores the user's and the
    system's configuration, hooks and GIT_* variables.
    """
    if not shutil.which("git"):
        raise GitMissing("git is not installed, or not on the PATH")
    repo = GitRepo(Path(path).resolve())
    repo.path.mkdir(parents=True, exist_ok=True)
    if any(repo.path.iterdir()):
        raise FileExistsError(f"{repo} is not empty, and a temporary repository is deleted")
    settings = repo / ".git/global-config"
    try:
        with _isolated(repo.path, settings):
            repo.write(".git/global-config", _SETTINGS)
            repo.git("init", "--quiet", "--template=")
            with (repo / ".git/config").open("a", encoding="utf-8") as config:
                config.write(_SETTINGS)  # for commands that are given an environment of their own
            yield repo
    finally:
        shutil.rmtree(repo.path, ignore_errors=True)


@contextmanager
def _isolated(path: Path, settings: Path) -> Iterator[None]:
    theirs = _take_git_variables()
    # Git looks for a repository in every parent folder. Ceilings that were set stay: they too
    # keep it out of a checkout.
    ceilings = [*map(str, path.parents[:2]), theirs.get("GIT_CEILING_DIRECTORIES", "")]
    os.environ.update(
        GIT_CEILING_DIRECTORIES=os.pathsep.join(filter(None, ceilings)),
        GIT_CONFIG_GLOBAL=str(settings),
        GIT_CONFIG_NOSYSTEM="1",
        GIT_ATTR_NOSYSTEM="1",
        GIT_TERMINAL_PROMPT="0",
    )
    try:
        yield
    finally:
        _take_git_variables()
        os.environ.update(theirs)


def _take_git_variables() -> dict[str, str]:
    return {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("GIT_")}
