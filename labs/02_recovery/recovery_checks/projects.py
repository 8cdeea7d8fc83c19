"""A project for tasks 4 and 5 to work on: a real repository, a plan and a memory."""

import json
import os
from contextlib import contextmanager

from pytest_agentlab import Plain, expect, require
from pytest_agentlab.sim.crash import Crashes
from pytest_agentlab.sim.git import GitRepo
from pytest_agentlab.strategies import lookalikes, unchanged
from recovery_checks.files import BROKEN, MISSING, content, new_folder, parse, shown

SUBTASK = "login"
ODD_SUBTASK = " Log-In 登录 "
BRANCH = "refs/heads/agent"
INDEX = ".git/index: "  # in a repository's state, this stands before each name in the index
GOOD_FILES = {".gitignore": b".env\n*.pyc\n", "app.py": b"good\n", "db.py": b"good\n"}
HEAD_FILES = GOOD_FILES | {"app.py": b"second try\n", "extra.py": b"second try\n"}
IGNORED = {".env": b"the user's settings\n"}
CHINESE = os.fsdecode("笔记.md".encode())  # git prints this name in quotes
# The content of each file, or None if it is deleted.
UNCOMMITTED = {
    "nothing": {},
    "an edited file": {"app.py": b"second try \n"},  # only its white space
    "a new file": {"plan.json.tmp": b"never added\n"},
    "a staged edit, after which the file was put back": {"app.py": b"staged\n"},
    "a staged rename": {"db.py": None, "staged.py": GOOD_FILES["db.py"]},
    "a deleted file": {"db.py": None},
    "an empty new file in a new hidden folder": {".drafts/deep/run.log": b""},
    "edited, deleted, staged and new files": {
        "app.py": b"half edited\n",
        "db.py": None,
        "staged.py": b"added\n",
        "drafts/my draft.py": b"draft\n",
        ".hidden.log": b"new\n",
        CHINESE: b"new\n",
        "app.pyc": b"ignored\n",
        "tools/new.py": b"new\n",
        "tools/.env": b"ignored, in a new folder\n",
    },
}
MESS = list(UNCOMMITTED)[-1]
PUT_BACK = "a staged edit, after which the file was put back"
STAGED = {PUT_BACK: ["app.py"], "a staged rename": ["db.py", "staged.py"], MESS: ["staged.py"]}


def record(outcome, subtask=SUBTASK, concurrency_error=False):
    return {"subtask": subtask, "outcome": outcome, "concurrency_error": concurrency_error}


def make_plan(status, subtask=SUBTASK, **fields):
    """The subtask under test stands among others with similar names, in a different state."""
    other = "in_progress" if status == "completed" else "completed"
    first, second = lookalikes(subtask)[:2]
    rows = {first: other, subtask: status, second: other, "logout": "stuck"}
    times = {"started_at": "2026-01-15T11:00:00+00:00", "completed_at": "2026-01-15T11:30:00+00:00"}
    subtasks = {
        key: {"goal": f"Add {key}", "status": rows[key], **times, "owner": None} for key in rows
    }
    subtasks[subtask].update(fields)
    subtasks["logout"]["stuck_reason"] = "It needs a person."
    return {"feature": "账户", "subtasks": subtasks}


def make_memory(good_commit, attempts, lessons):
    return {"last_good_commit": good_commit, "attempts": attempts, "lessons": lessons, "runs": 7}


def _make_history(repo):
    """Commit on a branch that is not main, and return the commits by name."""
    repo.write(".git/HEAD", f"ref: {BRANCH}\n")
    commits = {"HEAD~3": repo.commit("Good", GOOD_FILES)}
    commits["HEAD~2"] = repo.commit("First try", {"app.py": "first try\n"})
    commits["HEAD~1"] = repo.commit("Second try", HEAD_FILES)
    repo.git("commit", "--allow-empty", "--message", "No change")
    commits["HEAD"] = repo.head()
    commits["amended"] = repo.git("commit-tree", "HEAD~3^{tree}", "-p", "HEAD~1", "-m", "Draft")
    return commits


class Bench:
    """Hands out projects. A repository is used again for as long as no case has changed it."""

    def __init__(self, empty, folder):
        self.commits, self._folder = _make_history(empty), folder
        names = ".git/HEAD", ".git/config", ".git/index", f".git/{BRANCH}"
        self._template = HEAD_FILES | IGNORED | {name: content(empty / name) for name in names}
        self._template[".git/refs/heads/main"] = f"{self.commits['HEAD~2']}\n"
        # Each copy borrows the objects, as after `git clone --shared`.
        self._template[".git/objects/info/alternates"] = os.fsencode(empty / ".git/objects")
        self._repos = {}
        self.state = None  # the folder of the plan and the memory; each check has its own

    def project(self, lab, uncommitted, plan, memory, *, repo_matters=True):
        repo, before = self._repos.get(uncommitted, (None, None))
        if repo is None or (repo_matters and _state_of(repo) != before):
            repo = GitRepo(new_folder(self._folder))
            for name, raw in (self._template | UNCOMMITTED[uncommitted]).items():
                if raw is not None:
                    repo.write(name, raw)
            if uncommitted in STAGED:
                repo.git("add", *STAGED[uncommitted])
            if uncommitted == PUT_BACK:
                repo.write("app.py", HEAD_FILES["app.py"])
            self._repos[uncommitted] = repo, _state_of(repo)
        self.repo, self._before = self._repos[uncommitted]
        for name, data in [("plan.json", plan), ("memory.json", memory)]:
            (self.state / name).write_bytes(json.dumps(data).encode())
        return lab.Project(self.repo.path, self.state / "plan.json", self.state / "memory.json")

    def read(self, name, given):
        raw = content(self.state / name)
        data = parse(raw)
        reason = f"{name} is no longer a JSON object."
        require(isinstance(data, dict), reason, input=given, got=shown(raw))
        return data

    def file_unchanged(self, name, rule, given, but=()):
        reason = f"Rule {rule}: change nothing else in {name}."
        return unchanged(lambda: self.read(name, given), reason, but=but, input=given)

    def repo_unchanged(self, reason, given):
        return unchanged(lambda: _state_of(self.repo), reason, input=given)

    def require_rolled_back(self, commit, given):
        after, before = _state_of(self.repo), self._before
        reason = "Rule 2: after a rollback, HEAD is the memory's last good commit."
        names = {full_id: Plain(name) for name, full_id in self.commits.items()}
        head = names.get(self.repo.head(), Plain("a new commit"))
        expect(head, Plain(commit), reason, input=given)
        reason = "Rule 2: the branch itself must move back, and stay checked out."
        hint = "`git checkout` only visits a commit. `git reset --hard` moves the branch."
        require(after[".git/HEAD"] == before[".git/HEAD"], reason, input=given, hint=hint)
        ignored = {name: raw for name, raw in before.items() if name.endswith((".env", ".pyc"))}
        for name, raw in ignored.items():
            reason = f"Rule 2: the rollback did not spare {name}, which git ignores."
            require(after.get(name) == raw, reason, input=given)
        committed = HEAD_FILES if commit in ("HEAD", "HEAD~1") else GOOD_FILES
        files = {name: raw for name, raw in after.items() if not name.startswith(".git/")}
        left = {name for name, _ in files.items() ^ (committed | ignored).items()}
        if (self.repo / "drafts").exists():
            left.add("drafts/")
        only_new = left.isdisjoint({*HEAD_FILES, "staged.py"})
        hint = "`git reset --hard` leaves new files and folders. See `git clean`, and its -d."
        require(
            not left,
            "Rule 2: some of the failed work is still there.",
            input=given,
            expected="the files of the last good commit",
            got=Plain("changes in " + ", ".join(sorted(left))),
            hint=hint if only_new else "",
        )
        reason = "Rule 2: some of the failed work is still staged."
        staged = [name for name in _NAMES if INDEX + name in after]
        expect(staged, sorted(committed), reason, input=given)

    def require_other_refs_unchanged(self, given):
        watched = ".git/refs/", ".git/config"
        after, before = (
            {name: raw for name, raw in state.items() if name.startswith(watched)}
            for state in (_state_of(self.repo), self._before)
        )
        changed = {name for name, _ in after.items() ^ before.items()} - {f".git/{BRANCH}"}
        reason = "Rule 5: a rollback changes no other branch or setting, and makes no tag or stash."
        require(not changed, reason, input=given, got=sorted(changed))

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


_NAMES = sorted({*HEAD_FILES, *(name for files in UNCOMMITTED.values() for name in files)})


def _state_of(repo):
    """The content of each file and ref, and the names in the index. It starts no process."""
    state = {name: content(repo / name) for name in (".git/HEAD", ".git/config")}
    for top in ("", ".git/refs/"):
        state.update(_files(f"{repo}/{top}", top))
    # Even `git status` rewrites the index, so its bytes cannot be compared.
    index = content(repo / ".git/index") or b""
    state.update({INDEX + name: True for name in _NAMES if os.fsencode(name) + b"\0" in index})
    return state


def _files(folder, prefix):
    with os.scandir(folder) as entries:
        for entry in entries:
            if not entry.is_dir():
                with open(entry, "rb", buffering=0) as file:
                    yield prefix + entry.name, file.read()
            elif entry.name != ".git":
                yield from _files(entry, f"{prefix}{entry.name}/")
