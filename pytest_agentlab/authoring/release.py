"""A git repository with the learner's copy on `main` and the reference code on `solutions`.

The branch `answers` has the reference code of chosen labs only, and is for publishing.

Each release is a commit whose parent is the release before it, and is merged into its branch. So
what an instructor commits there by hand stays, and a learner's clone can always merge.
"""

import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

from pytest_agentlab.authoring.build import fresh_manifest
from pytest_agentlab.authoring.files import write_new
from pytest_agentlab.authoring.git import Git
from pytest_agentlab.authoring.stubs import Solution
from pytest_agentlab.authoring.workspace import learner_copy
from pytest_agentlab.basics.course import LANGUAGE_FILE, MANIFEST, Lab, find_labs
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.classroom.reference import try_reference
from pytest_agentlab.processes.client import open_grader

_TRAILER = "Agentlab-Release"
_ANSWERS = "Publish the answers to "
_GUARD = """#!/bin/sh
# Written by `agentlab release`.
if grep -q '^refs/heads/solutions '; then
  echo "The solutions branch holds the answers to every lab, so nothing was pushed." >&2
  echo "To publish them all, add --no-verify. For some, use agentlab release --answers." >&2
  exit 1
fi
"""


@dataclass(frozen=True)
class Release:
    labs: list[str]
    answered: list[str]  # the labs whose answers the branch `answers` holds
    changed: bool
    reissued: list[str]  # files that learners edit, and that differ from the last release's


def release(
    course: Path, folder: Path, labs: list[Lab], answered: list[Lab], language: str | None = None
) -> Release:
    """Add `labs`, and bring up to date those that `folder` has. A first release defaults to all.

    The answers to the `answered` labs join those that the branch `answers` holds. Without a
    `language`, the release keeps the one that it has.
    """
    git = Git(folder)
    last = _last_release(git)
    paths = git("ls-tree", "-rz", "--name-only", last).split("\0") if last else []
    earlier = {Path(path).parent.name for path in paths if Path(path).match(f"labs/*/{MANIFEST}")}
    everything = not (labs or last)
    labs = [lab for lab in find_labs(course) if everything or lab in labs or lab.id in earlier]
    _check(labs, answered, folder)
    if not language and f"labs/{LANGUAGE_FILE}" in paths:
        language = tomllib.loads(git("show", f"{last}:labs/{LANGUAGE_FILE}"))["language"]
    ids, files = [lab.id for lab in labs], learner_copy(labs, language)
    answers = {
        f"labs/{lab.id}/{lab.answer_name}": Solution.read(lab.solution_path).unmarked().encode()
        for lab in labs
    }
    for lab in labs:
        with open_grader(lab, hidden=True) as grader:
            try_reference(lab, lambda answer: grader.grade(answer).checks, allow_skips=True)
    # A lab that has left the course may hold a learner's work, so it stays as it was released.
    frozen = [p for gone in earlier - {*ids} for p in (f"labs/{gone}", f"notebooks/{gone}.ipynb")]
    if not last:
        folder.mkdir(parents=True, exist_ok=True)
        git("init", "--quiet")
        git("symbolic-ref", "HEAD", "refs/heads/main")
    _set_up(git)
    before = {"main": last} | {
        branch: _newest(git, branch, "--branches", "--remotes") if last else ""
        for branch in ("solutions", "answers")
    }
    main = _commit(git, "main", f"Release {', '.join(ids)}", files, frozen, [last])
    parents = [before["solutions"], main]
    solved = _commit(git, "solutions", "Fill in the solutions", files | answers, frozen, parents)
    commits = {"main": main, "solutions": solved}
    published = _published(git, before["answers"]) | {lab.id for lab in answered}
    if published:
        shown = {path: data for path, data in answers.items() if path.split("/")[1] in published}
        subject, parents = f"{_ANSWERS}{', '.join(sorted(published))}", [before["answers"], main]
        commits["answers"] = _commit(git, "answers", subject, files | shown, frozen, parents)
    _update_branches(git, commits)
    edited = [*answers, *(f"notebooks/{name}.ipynb" for name in ids)]
    diff = git("diff", "-z", "--name-only", "--diff-filter=M", last or main, main).split("\0")
    changed = any(commit != before[branch] for branch, commit in commits.items())
    return Release(ids, sorted(published), changed, [path for path in edited if path in diff])


def require_built(lab: Lab) -> None:
    if lab.manifest != fresh_manifest(lab):
        raise InputError(f"{lab.id} has changed since it was built; run `agentlab build`")


def _check(labs: list[Lab], answered: list[Lab], folder: Path) -> None:
    if not labs:
        raise InputError(f"this course has no lab that {folder} has; name one with --lab")
    for lab in labs:
        require_built(lab)
    for lab in answered:
        if lab not in labs:
            raise InputError(f"{lab.id} is not released yet; add --lab {lab.id}")


def _set_up(git: Git) -> None:
    """Give git a name to commit under, and keep `git push --all` from publishing the solutions."""
    if not git.succeeds("var", "GIT_COMMITTER_IDENT"):
        for role in ("AUTHOR", "COMMITTER"):
            git.environment |= {f"GIT_{role}_NAME": "agentlab", f"GIT_{role}_EMAIL": ""}
    hook = Path(git("rev-parse", "--absolute-git-dir"), "hooks", "pre-push")
    if not hook.exists():
        write_new(hook.parent, {hook.name: _GUARD.encode()})


def _published(git: Git, commit: str) -> set[str]:
    subject = git("log", "-n1", "--format=%s", commit) if commit else ""
    return set(subject.removeprefix(_ANSWERS).split(", ")) - {""}


def _last_release(git: Git) -> str:
    """The newest release's commit, or nothing if the folder is free for a first one."""
    folder = git.folder
    entries = {path.name for path in folder.iterdir()} - {".DS_Store"} if folder.exists() else set()
    if not entries or (entries == {".git"} and not git("rev-list", "-n1", "--all")):
        return ""
    has_main = ".git" in entries and git.succeeds("rev-parse", "--verify", "refs/heads/main")
    if not (last := has_main and _newest(git, "main", "refs/heads/main")):
        raise InputError(f"{folder} is not empty and is no earlier release; choose a new folder")
    if git("status", "--porcelain", "--untracked-files=no"):
        raise InputError(f"{folder} has changes that are not committed; commit or undo them first")
    return last


def _newest(git: Git, branch: str, *among: str) -> str:
    return git("rev-list", "-n1", "--topo-order", f"--grep=^{_TRAILER}: {branch}$", *among, "--")


def _commit(
    git: Git,
    branch: str,
    subject: str,
    files: dict[str, bytes],
    frozen: list[str],
    parents: list[str],
) -> str:
    """Commit `files`, away from the working tree. With nothing new, return the first parent."""
    parents = [parent for parent in parents if parent]
    with tempfile.TemporaryDirectory() as scratch:
        tree_folder = Path(scratch, "tree")
        write_new(tree_folder, files)
        staging = Git(
            tree_folder,
            GIT_DIR=git("rev-parse", "--absolute-git-dir"),
            GIT_WORK_TREE=str(tree_folder),
            GIT_INDEX_FILE=str(Path(scratch, "index")),
        )
        if parents:
            staging("read-tree", parents[0])
        staging("add", "--all", "--force", "--", ".", *(f":(exclude,literal){p}" for p in frozen))
        tree = staging("write-tree")
    merged = all(git.succeeds("merge-base", "--is-ancestor", p, parents[0]) for p in parents[1:])
    if parents and merged and tree == git("rev-parse", f"{parents[0]}^{{tree}}"):
        return parents[0]
    options = [word for parent in parents for word in ("-p", parent)]
    return git("commit-tree", tree, *options, "-m", subject, "-m", f"{_TRAILER}: {branch}")


def _update_branches(git: Git, commits: dict[str, str]) -> None:
    start = git("branch", "--show-current") or "main"
    if git.succeeds("rev-parse", "--verify", "HEAD"):
        git("switch", "--quiet", "--no-overwrite-ignore", "main")
    try:
        _merge(git, "main", commits["main"])
        for branch in sorted(commits.keys() - {"main"}):
            switch = ("switch", "--quiet", "--no-overwrite-ignore")
            if not git.succeeds(*switch, branch):
                git(*switch, "--create", branch, commits[branch])
            _merge(git, branch, commits[branch])
            _merge(git, branch, "refs/heads/main")
    finally:
        git.succeeds("switch", "--quiet", start)


def _merge(git: Git, branch: str, commit: str) -> None:
    try:
        git("merge", "--quiet", "--ff", "--no-overwrite-ignore", "-m", "Merge the release", commit)
    except InputError:
        clashes = ", ".join(git("diff", "--name-only", "--diff-filter=U").splitlines())
        git.succeeds("merge", "--abort")
        if not clashes:
            raise
        raise InputError(
            f"{git.folder}: your own commits on {branch} clash with this release in {clashes}; "
            f"there, run `git switch {branch}` and `git merge {commit}`, then release again"
        ) from None
