"""Cases for guard_workspace: who does what to a real repository, and what must be left of it."""

import asyncio
import os
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from pytest_agentlab import expect, require

TRACKED = {
    ".gitignore": ".cache/\n",
    **{
        name: f"{name}, as committed\n"
        for name in ("app.py", "util.py", "old name.py", "notes.md", "说明.md", "[id].js", "i.js")
    },
    "src/db.py": "src/db.py, as committed\n",
}
CACHE = ".cache/index.bin"
# Windows allows neither quotes nor `>` in a name.
ODD = "it's $odd.txt" if os.name == "nt" else 'it\'s "a" -> $b.txt'


class Work(NamedTuple):
    """What one party does, in this order."""

    write: tuple = ()
    delete: tuple = ()
    rename: tuple = ()  # one old name and one new
    stage: tuple = ()
    rewrite: tuple = ()
    discard: tuple = ()  # deleted after being staged

    @property
    def paths(self):
        return {name for names in self for name in names}

    @property
    def changes(self):
        return self.paths - {CACHE}

    def do(self, repo, who):
        for name in self.write:
            repo.write(name, f"{name}, by {who}\n")
        for name in self.delete:
            (repo / name).unlink()
        if self.rename:
            os.rename(*(repo / name for name in self.rename))
        if self.stage or self.rename:
            repo.git("--literal-pathspecs", "add", "--all", "--", *self.stage, *self.rename)
        for name in self.rewrite:
            repo.write(name, f"{name}, by {who} again\n")
        for name in self.discard:
            (repo / name).unlink()

    def __str__(self):
        verbs = ("writes", "deletes", "renames", "stages", "then edits", "then deletes")
        parts = [
            f"{verb} {(' to ' if verb == 'renames' else ', ').join(map(repr, names))}"
            for verb, names in zip(verbs, self, strict=True)
            if names
        ]
        return "; ".join(parts).replace(repr(CACHE), f"{CACHE!r} (ignored)") or "does nothing"


class Case(NamedTuple):
    agent: Work = Work()
    user: Work = Work()
    ending: type[BaseException] | None = RuntimeError
    confirmed: bool = True
    idle_claims: tuple = ()  # claimed, and then left alone
    commit: tuple = ()  # files that the agent commits first
    hint: str = ""

    def __str__(self):
        lines = [f"the agent commits {', '.join(self.commit)}"] * bool(self.commit)
        lines += [f"the agent claims {self.idle_claims} for nothing"] * bool(self.idle_claims)
        lines += [f"the agent {self.agent}", f"the user {self.user}"]
        ending = f"raises {self.ending.__name__}" if self.ending else "ends well"
        return "\n".join([*lines, f"the block {ending}; confirm would return {self.confirmed}"])


class State(NamedTuple):
    disk: dict
    index: dict
    head: str


def _disk(repo):
    files = {}
    for folder, folders, names in os.walk(repo):
        folders[:] = [name for name in folders if name != ".git"]
        for path in (Path(folder, name) for name in names):
            files[path.relative_to(repo).as_posix()] = path.read_bytes().decode(errors="replace")
    return files


class Repos:
    """Copies of one committed repository."""

    def __init__(self, original):
        self._original, self._indexes = original, {}
        original.commit("Start", TRACKED)

    def new(self):
        folder = Path(tempfile.mkdtemp(dir=self._original.path.parent))
        return self._original.copy(folder / "my project")

    def state(self, repo):
        raw = (repo / ".git/index").read_bytes()
        if raw not in self._indexes:  # most are seen twice, and git takes time to start
            entries = repo.git("ls-files", "--stage", "-z").split("\0")[:-1]
            self._indexes[raw] = dict(entry.split("\t", 1)[::-1] for entry in entries)
        return State(_disk(repo), self._indexes[raw], repo.head())


def _require_disk(got, wanted, why, given, hint=""):
    for name in sorted(got.keys() | wanted.keys()):
        old, new = (files.get(name, "(no such file)") for files in (wanted, got))
        expect(new, old, f"{name!r} {why(name)}", input=given, hint=hint)


def _require_state(got, wanted, why, given, hint=""):
    _require_disk(got.disk, wanted.disk, why, given, hint)
    for name in sorted(got.index.keys() | wanted.index.keys()):
        reason = f"In the index (what is staged), {name!r} {why(name)}"
        require(got.index.get(name) == wanted.index.get(name), reason, input=given, hint=hint)
    expect(got.head, wanted.head, "HEAD has moved. Commits stay as they are.", input=given)


def _require_paths(got, wanted, reason, given, hint=""):
    require(isinstance(got, set | frozenset), f"{reason} They are a set.", input=given, got=got)
    expect(sorted(got, key=str), sorted(wanted), reason, input=given, hint=hint)


def _guarded(lab, repo, block, confirmed=True, expected=()):
    """Run `block` under the guard. Returns what came out, and what confirm was asked."""
    asked = []

    def confirm(changes):
        asked.append(changes)
        return confirmed

    try:
        with lab.guard_workspace(repo.path, confirm) as claimed:
            block(claimed)
    except (lab.DirtyWorkspace, *expected) as error:
        if type(error) is NotImplementedError:  # it is a RuntimeError too
            raise
        return error, asked
    return None, asked


def judge(lab, repos, cases):
    for case in cases:
        _judge(lab, repos, case)


def _judge(lab, repos, case):
    repo, given, seen = repos.new(), str(case), []
    repo.write(CACHE, "there from the start\n")
    error = case.ending("the tests failed") if case.ending else None
    start = repos.state(repo)

    def block(claimed):
        expect(claimed, set(), "The guard should yield a new, empty set.", input=given)
        _require_disk(_disk(repo), start.disk, lambda _: "changed before the block began.", given)
        claimed.update(case.agent.paths, case.idle_claims, case.commit)
        if case.commit:
            repo.commit("Progress", dict.fromkeys(case.commit, "committed by the agent\n"))
        seen.append(repos.state(repo) if case.commit else start)
        case.agent.do(repo, "the agent")
        case.user.do(repo, "the user")
        seen.append(repos.state(repo))
        if error:
            raise error

    raised, asked = _guarded(lab, repo, block, case.confirmed, [case.ending] * bool(error))
    reason = "The tree was clean at the start, apart from an ignored file, so the block should run."
    require(seen, reason, input=given, got=raised)
    reason = "Whatever the block raises goes on to the caller, and nothing else does."
    require(raised is error, reason, input=given, expected=repr(error), got=raised)

    agent = case.agent.changes
    should_ask = isinstance(error, Exception) and bool(agent)
    reason = "Call confirm once if an Exception leaves changes by the agent, and otherwise never."
    expect(len(asked), int(should_ask), reason, input=given, hint=case.hint)
    for changes in asked:
        require(isinstance(changes, lab.Changes), "Pass a Changes to confirm.", got=changes)
        reason = "confirm should be told exactly the {} changes."
        _require_paths(changes.agent, agent, reason.format("agent's"), given, case.hint)
        _require_paths(changes.user, case.user.changes, reason.format("user's"), given, case.hint)

    committed, edited = seen
    undone = agent if should_ask and case.confirmed else set()
    disk, index = (
        {name: value for name, value in now.items() if name not in undone}
        | {name: value for name, value in then.items() if name in undone}
        for now, then in [(edited.disk, committed.disk), (edited.index, committed.index)]
    )

    def why(name):
        if name in undone:
            return "is the agent's change, and should be as in HEAD again."
        if name in agent:
            return "should stay as the agent left it: no rollback was confirmed."
        return "is not the agent's change, and should have been left alone."

    _require_state(repos.state(repo), State(disk, index, edited.head), why, given, case.hint)


def judge_dirty(lab, repos, cases):
    for work, hint in cases:
        repo, given, entered = repos.new(), f"before the start, the user {work}", []
        work.do(repo, "the user")
        before = repos.state(repo)
        raised, _ = _guarded(lab, repo, entered.append)
        reason = "The user has uncommitted work, so the block should not run."
        require(raised and not entered, reason, input=given, expected="DirtyWorkspace", hint=hint)
        reason = "DirtyWorkspace should name every changed file, and no other."
        _require_paths(raised.files, work.changes, reason, given, hint)
        _require_state(repos.state(repo), before, lambda _: "should have been left alone.", given)


def _break_index(repo):
    repo.write(".git/index", "not an index, and long enough for git to read it\n")


def judge_git_failures(lab, repos):
    hint = "A git command that fails prints nothing, just like a clean tree. Read its exit code."
    for given, damage in [
        ("a repository whose index is damaged", _break_index),
        ("a folder that is no repository", lambda repo: shutil.move(repo / ".git", f"{repo}.git")),
    ]:
        repo, entered = repos.new(), []
        damage(repo)
        raised, _ = _guarded(lab, repo, entered.append, expected=[lab.GitError])
        reason = "Git could not list the changes, so raise GitError before the block runs."
        holds = isinstance(raised, lab.GitError) and not entered
        require(holds, reason, input=given, expected="GitError", got=raised, hint=hint)

    for given, damage in [
        ("the index is damaged", _break_index),
        ("another git process locks the index", lambda repo: repo.write(".git/index.lock", "")),
    ]:
        repo = repos.new()

        def block(claimed, repo=repo, damage=damage):
            claimed.add("app.py")
            Work(write=("app.py",), stage=("app.py",)).do(repo, "the agent")
            Work(write=("notes.md",)).do(repo, "the user")
            damage(repo)
            raise RuntimeError("the tests failed")

        given = f"the agent stages app.py; {given}; the block raises RuntimeError"
        raised, _ = _guarded(lab, repo, block, expected=[lab.GitError, RuntimeError])
        reason = "Git failed and nothing was rolled back, so the caller has to get a GitError."
        hint = "Check the exit code of every git command, those of the rollback too."
        require(isinstance(raised, lab.GitError), reason, input=given, got=raised, hint=hint)
        reason = "The user's edit of notes.md is lost."
        expect(_disk(repo).get("notes.md"), "notes.md, by the user\n", reason, input=given)


EDIT = Work(write=("app.py",))
_NAMES = "Without -z, git quotes a name that has a space or a Chinese character in it."
_RENAMES = "A rename changes two paths. With -z, git gives the second one no status letters."
_FOLDERS = "Unless told otherwise, git lists a new folder in place of the files in it."
_PATTERNS = "Git reads [id].js as a pattern that also matches i.js, and -draft.md as an option."
_NO_PATHS = "Given no paths, a git command may act on every file."

CLEAN = [Case(EDIT, ending=None)]
DIRTY = [
    (Work(write=("app.py",)), "The first of the two status letters may be a space."),
    (Work(write=("todo.txt", CACHE)), "An untracked file is a change; an ignored one is not."),
    (
        Work(write=("notes.md", "new.py"), delete=("util.py",), stage=("notes.md", "new.py")),
        "Staged and deleted files are changes too.",
    ),
]
DIRTY_NAMES = [
    (Work(write=("my notes.txt", "说明.md", " padded.txt", ODD)), _NAMES),
    (
        Work(write=("docs/a.md", "docs/deep/b.md"), rename=("old name.py", "new.py")),
        f"{_RENAMES} {_FOLDERS}",
    ),
]

ROLLBACKS = [
    Case(
        Work(write=("app.py", "new.py", "gen/deep/out.py"), delete=("src/db.py",)),
        hint="git restore brings back tracked files, but does not delete new ones.",
    ),
    Case(
        Work(
            write=("app.py", "added.py", "gone.py"),
            delete=("util.py",),
            rename=("old name.py", "新 name.py"),
            stage=("app.py", "added.py", "gone.py", "util.py"),
            rewrite=("app.py",),
            discard=("gone.py",),
        ),
        hint="git restore and git checkout copy from the index, unless you unstage first.",
    ),
]
USERS_WORK = [
    Case(
        Work(write=("app.py", "gen/out.py", CACHE)),
        Work(
            write=("notes.md", "util.py", "gen/mine.py"),
            delete=("src/db.py",),
            stage=("util.py",),
            rewrite=("util.py",),
        ),
        idle_claims=("i.js", "never written.py"),
        hint="Give git the agent's changed paths alone: reset --hard, clean and stash take all.",
    ),
    Case(Work(write=("new.py",)), Work(write=("notes.md",)), hint=_NO_PATHS),
    Case(
        Work(write=("app.py",)),
        commit=("app.py", "done.py"),
        hint="A rollback goes back to HEAD as it is now, not as it was at the start.",
    ),
]
ODD_NAMES = [
    Case(
        Work(write=("[id].js", "-draft.md", "说明.md", ODD), stage=("-draft.md",)),
        Work(write=("i.js", "d.js"), stage=("i.js",), rewrite=("i.js",)),
        hint=f"{_NAMES} {_PATTERNS}",
    )
]
NO_ROLLBACK = [
    Case(EDIT, Work(write=("notes.md",)), ValueError, confirmed=False),
    Case(user=Work(write=("notes.md",)), idle_claims=("app.py",), hint=_NO_PATHS),
    Case(EDIT, ending=asyncio.CancelledError, hint="A cancel is not an Exception."),
    Case(EDIT, ending=KeyboardInterrupt, hint="KeyboardInterrupt is not an Exception."),
]
