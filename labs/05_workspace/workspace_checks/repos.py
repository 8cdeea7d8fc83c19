"""Cases for guard_workspace: who does what to a real repository, and what must be left of it."""

import asyncio
import os
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from pytest_agentlab import described, expect, require
from pytest_agentlab.sim.git import GitRepo

_IN_HEAD = ("app.py", "util.py", "src/db.py", "notes.md", "-说明.md", "[id].js", "i.js")
TRACKED = {".gitignore": ".cache/\n"} | dict.fromkeys(_IN_HEAD, "as committed\n")
CACHE = ".cache/index.bin"
# Windows allows no double quote, `>` or backslash in a name.
ODD = "it's $odd.txt" if os.name == "nt" else 'it\'s "a" -> $b\\c.txt'
_LISTING = "Print what git gives you, and keep each name as it is. Look for renames and folders."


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
        idle = ", ".join(map(repr, self.idle_claims))
        lines = [f"the agent commits {', '.join(self.commit)}"] * bool(self.commit)
        lines += [f"the agent claims, but leaves alone, {idle}"] * bool(self.idle_claims)
        lines += [f"the agent {self.agent}", f"the user {self.user}"]
        ending = f"raises {self.ending.__name__}" if self.ending else "ends well"
        return "\n".join([*lines, f"the block {ending}; confirm would return {self.confirmed}"])


class State(NamedTuple):
    disk: dict
    index: dict
    head: str


def _files(folder, skip=""):
    for entry in os.scandir(folder):
        if entry.name == skip:
            continue
        if entry.is_dir():
            yield from ((f"{entry.name}/{name}", data) for name, data in _files(entry.path))
        else:
            with open(entry.path, "rb", buffering=0) as file:
                yield entry.name, file.read()


def _disk(repo):
    return {name: data.decode(errors="replace") for name, data in _files(repo, skip=".git")}


def _index(repo):
    """Each staged path and its content's id. Asking git would add a third to the checks' cost."""
    data, entries, at = (repo / ".git/index").read_bytes(), {}, 12
    for _ in range(int.from_bytes(data[8:12])):  # see `git help gitformat-index`, versions 2 and 3
        start = at + (64 if data[at + 60] & 0x40 else 62)
        end = data.index(0, start)
        entries[data[start:end].decode(errors="replace")] = data[at + 40 : at + 60]
        at += (end - at + 8) // 8 * 8
    return entries


def _state(repo):
    return State(_disk(repo), _index(repo), repo.head())


class Repos:
    """Copies of one repository. They borrow its objects, as after `git clone --shared`."""

    def __init__(self, empty):
        empty.commit("Start", TRACKED)
        self._folder = empty.path.parent
        names = *TRACKED, ".git/HEAD", ".git/config", ".git/index", ".git/refs/heads/main"
        self._committed = {name: (empty / name).read_bytes() for name in names}
        self._committed[".git/objects/info/alternates"] = os.fsencode(empty / ".git/objects")

    def new(self):
        root = tempfile.mkdtemp(prefix="my project ", dir=self._folder)
        for folder in sorted({os.path.dirname(name) for name in self._committed}):
            os.makedirs(os.path.join(root, folder), exist_ok=True)
        for name, data in self._committed.items():
            with open(os.path.join(root, name), "wb", buffering=0) as file:
                file.write(data)
        return GitRepo(Path(root))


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


def _require_paths(got, wanted, reason, given, hint=_LISTING):
    require(isinstance(got, set | frozenset), f"{reason} They are a set.", input=given, got=got)
    expect(sorted(got, key=str), sorted(wanted), reason, input=given, hint=hint)


def _guarded(lab, repo, given, block, confirmed=True, expected=()):
    """Run `block` under the guard. Returns what came out, and what confirm was asked."""
    asked = []

    def confirm(changes):
        asked.append(changes)
        return confirmed

    try:
        with described(given), lab.guard_workspace(repo.path, confirm) as claimed:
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
    start = _state(repo)

    def block(claimed):
        expect(claimed, set(), "The guard should yield a new, empty set.", input=given)
        _require_disk(_disk(repo), start.disk, lambda _: "changed before the block began.", given)
        claimed.update(case.agent.paths, case.idle_claims, case.commit)
        if case.commit:
            repo.commit("Progress", dict.fromkeys(case.commit, "committed by the agent\n"))
        seen.append(_state(repo) if case.commit else start)
        case.agent.do(repo, "the agent")
        case.user.do(repo, "the user")
        seen.append(_state(repo))
        if error:
            raise error

    raised, asked = _guarded(lab, repo, given, block, case.confirmed, [case.ending] * bool(error))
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
        _require_paths(changes.agent, agent, reason.format("agent's"), given)
        _require_paths(changes.user, case.user.changes, reason.format("user's"), given)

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

    _require_state(_state(repo), State(disk, index, edited.head), why, given, case.hint)


def judge_dirty(lab, repos, cases):
    for work, hint in cases:
        repo, given, entered = repos.new(), f"before the start, the user {work}", []
        work.do(repo, "the user")
        before = _state(repo)
        raised, _ = _guarded(lab, repo, given, entered.append)
        reason = "The user has uncommitted work, so the block should not run."
        require(raised and not entered, reason, input=given, expected="DirtyWorkspace", hint=hint)
        reason = "DirtyWorkspace should name every changed file, and no other."
        _require_paths(raised.files, work.changes, reason, given, hint)
        _require_state(_state(repo), before, lambda _: "should have been left alone.", given)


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
        raised, _ = _guarded(lab, repo, given, entered.append, expected=[lab.GitError])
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
        raised, _ = _guarded(lab, repo, given, block, expected=[lab.GitError, RuntimeError])
        reason = "Git failed and nothing was rolled back, so the caller has to get a GitError."
        hint = "Check the exit code of every git command, those of the rollback too."
        require(isinstance(raised, lab.GitError), reason, input=given, got=raised, hint=hint)
        reason = "The user's edit of notes.md is lost."
        expect(_disk(repo).get("notes.md"), "notes.md, by the user\n", reason, input=given)


EDIT = Work(write=("app.py",))
_NAMES = "Without -z, git quotes a name with a space or Chinese in it. With -z, change nothing."
_RENAMES = "A rename changes two paths. With -z, git gives the second one no status letters."
_FOLDERS = "Unless told otherwise, git lists a new folder in place of the files in it."
_PATTERNS = "Git reads [id].js as a pattern that also matches i.js, and a leading - as an option."
_NO_PATHS = "Given no paths, a git command may act on every file."

CLEAN = [Case(EDIT, Work(write=("notes.md",)), ending=None)]
DIRTY = [
    (Work(write=("app.py",)), "The first of the two status letters may be a space."),
    (Work(write=("todo.txt", CACHE)), "An untracked file is a change; an ignored one is not."),
    (
        Work(write=("notes.md", "new.py"), delete=("util.py",), stage=("notes.md", "new.py")),
        "Staged and deleted files are changes too.",
    ),
]
DIRTY_NAMES = [
    (Work(write=("my notes.txt", "-说明.md", " padded.txt", ODD)), _NAMES),
    (
        Work(write=("docs/a.md", "docs/deep/b.md"), rename=("util.py", "new name.py")),
        f"{_RENAMES} {_FOLDERS}",
    ),
]

ROLLBACKS = [
    Case(
        Work(write=("app.py", "new.py", "src/new.py"), delete=("src/db.py",)),
        hint="git restore brings back tracked files, but does not delete new ones.",
    ),
    Case(
        Work(
            write=("app.py", "added.py", "gone.py"),
            delete=("util.py",),
            stage=("app.py", "added.py", "gone.py", "util.py"),
            rewrite=("app.py", "added.py"),
            discard=("gone.py",),
        ),
        hint="git restore and git checkout copy from the index, unless you unstage first.",
    ),
]
USERS_WORK = [
    Case(
        Work(write=("app.py", "src/out.py", CACHE)),
        Work(
            write=("notes.md", "util.py", "src/mine.py"),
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
        Work(
            write=("[id].js", "-draft.md", "-说明.md", ODD, "gen/deep/out.py"),
            rename=("util.py", "新 name.py"),
            stage=("-draft.md",),
        ),
        Work(write=("i.js", "d.js", "gen/deep/mine.py"), stage=("i.js",), rewrite=("i.js",)),
        hint=_PATTERNS,
    )
]
NO_ROLLBACK = [
    Case(EDIT, Work(write=("notes.md",)), ValueError, confirmed=False),
    Case(user=Work(write=("notes.md",)), idle_claims=("app.py",), hint=_NO_PATHS),
    Case(EDIT, ending=asyncio.CancelledError, hint="A cancel is not an Exception."),
    Case(EDIT, ending=KeyboardInterrupt, hint="KeyboardInterrupt is not an Exception."),
]
