"""A project for tasks 4 and 5 to work on: a real repository, a plan and a memory."""

import json
from contextlib import contextmanager
from typing import NamedTuple

from pytest_agentlab import Plain, expect, require
from pytest_agentlab.sim.crash import Crashes
from recovery_checks.files import BROKEN, MISSING, content, new_folder, parse, shown

SUBTASK = "login"
STARTED, FINISHED = "2026-01-15T11:00:00+00:00", "2026-01-15T11:30:00+00:00"
GOOD_FILES = {".gitignore": b".env\n", "app.py": b"good\n"}
HEAD_FILES = GOOD_FILES | {"app.py": b"second try\n"}
IGNORED = {".env": b"the user's settings\n"}
UNCOMMITTED = {
    "": {},
    "an edited file": {"app.py": b"half edited\n"},
    "a new file": {"notes.txt": b"never added\n"},
    "a staged file": {"staged.py": b"added, but not committed\n"},
    "a new folder and an edited file": {"drafts/new.py": b"draft\n", "app.py": b"half edited\n"},
}


class History(NamedTuple):
    """A repository to copy, and its commits: the last good one, then two more."""

    repo: object
    good: str
    middle: str
    head: str

    @classmethod
    def make(cls, repo):
        good = repo.commit("Good", GOOD_FILES | IGNORED)
        repo.write("app.py", "first try\n")
        repo.git("commit", "--all", "--message", "First try")
        middle = repo.head()
        repo.write("app.py", HEAD_FILES["app.py"])
        repo.git("commit", "--all", "--message", "Second try")
        return cls(repo, good, middle, repo.head())


def record(outcome, subtask=SUBTASK, concurrency_error=False):
    return {"subtask": subtask, "outcome": outcome, "concurrency_error": concurrency_error}


def make_plan(status):
    """The subtask under test stands between two others, which are in a different state."""
    other = "in_progress" if status == "completed" else "completed"
    rows = {"login-page": other, SUBTASK: status, "logout": other}
    times = {"started_at": STARTED, "completed_at": FINISHED}
    subtasks = {key: {"goal": f"Add {key}", "status": rows[key], **times} for key in rows}
    return {"feature": "Accounts", "subtasks": subtasks}


class Bench:
    """Hands out projects. A repository is used again for as long as no case has changed it."""

    def __init__(self, history, folder):
        self.history, self._folder = history, folder
        self._repos = {}
        self.state = None  # the folder of the plan and the memory; each check has its own

    def project(self, lab, uncommitted, plan, memory):
        repo, before = self._repos.get(uncommitted, (None, None))
        if repo is None or _state_of(repo) != before:
            repo = self.history.repo.copy(new_folder(self._folder) / "repo")
            for name, raw in UNCOMMITTED[uncommitted].items():
                repo.write(name, raw)
            if "staged" in uncommitted:
                repo.git("add", "staged.py")
            self._repos[uncommitted] = repo, _state_of(repo)
        self.repo, self._before = self._repos[uncommitted]
        for name, data in [("plan.json", plan), ("memory.json", memory)]:
            (self.state / name).write_text(json.dumps(data), "utf-8")
        return lab.Project(self.repo.path, self.state / "plan.json", self.state / "memory.json")

    def read(self, name, given):
        raw = content(self.state / name)
        reason = f"{name} is no longer a JSON object."
        require(isinstance(parse(raw), dict), reason, input=given, got=shown(raw))
        return parse(raw)

    def require_repo_unchanged(self, reason, given, hint):
        require(_state_of(self.repo) == self._before, reason, input=given, hint=hint)

    def require_rolled_back(self, commit, given):
        branch, head, files = _state_of(self.repo)
        wanted = (GOOD_FILES if commit == self.history.good else HEAD_FILES) | IGNORED
        reason = "Rule 2: after a rollback, HEAD is the memory's last good commit."
        hint = "It may be several commits back. Run git in project.repo, with the given git()."
        expect(head, commit, reason, input=given, hint=hint)
        reason = "Rule 2: the branch itself must move back, and stay checked out."
        hint = "`git checkout` only visits a commit. `git reset --hard` moves the branch."
        require(branch == self._before[0], reason, input=given, hint=hint)
        reason = "Rule 2: the rollback deleted .env, which git ignores."
        hint = "Ignored files are not the agent's work. Leave out `git clean`'s -x."
        require(IGNORED.items() <= files.items(), reason, input=given, hint=hint)
        left = sorted({name for name, _ in files.items() ^ wanted.items()})
        require(
            not left,
            "Rule 2: some of the failed work is still there.",
            input=given,
            expected="the files of the last good commit",
            got=Plain("changes in " + ", ".join(left)),
            hint="`git reset --hard` restores tracked files only. See `git clean`, and its -d.",
        )

    @contextmanager
    def crashing(self, given):
        """Fail if a crash during the block could damage the plan or the memory."""
        with Crashes(self.state) as crashes:
            yield
        for crash in crashes:
            for name in ("plan.json", "memory.json"):
                raw = crash.files.get(name)
                require(
                    parse(raw) not in (BROKEN, MISSING),
                    f"A crash {crash.where} would destroy {name}.",
                    input=given,
                    got=shown(raw),
                    hint="Write it with save(path, data), which is atomic.",
                )


def _state_of(repo):
    """The branch, the commit, and the content of each file."""
    files, paths = {}, [path for path in repo.path.iterdir() if path.name != ".git"]
    for path in paths:
        if path.is_dir():
            paths += path.iterdir()
        else:
            files[path.relative_to(repo.path).as_posix()] = path.read_bytes()
    branch = content(repo / ".git/HEAD")
    return branch, repo.head() if branch else None, files
