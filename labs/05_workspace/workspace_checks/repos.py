"""Cases for guard_workspace: who does what to a real repository, and what must be left of it."""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from pytest_agentlab import described, expect, require
from pytest_agentlab.sim.git import GitRepo

# A name that is not UTF-8 is not graded, and under some locales Python can write no other.
UTF_8 = sys.getfilesystemencoding() == "utf-8"
CHINESE = "说明" if UTF_8 else "read me"
UNTRIED = "This machine's locale is not UTF-8, so the checks tried no Chinese file names."
_IN_HEAD = ("app.py", "util.py", "src/db.py", "notes.md", f"-{CHINESE}.md", "[id].js", "i.js")
TRACKED = {".gitignore": b".cache/\n*.key\n", "logo.bin": b"\x89\xff\0\r\n \n\n", "empty.py": b""}
TRACKED |= dict.fromkeys(_IN_HEAD, b"as committed\n")
CACHE = ".cache/index.bin"
IGNORED = {CACHE, "gen/api.key"}
ODD = ("it's $odd.txt", " padded.txt", ".env", "__pycache__/app.pyc")
if os.name != "nt":  # Windows allows none of these in a name
    ODD += ('"a" -> $b\\c"', ":top", "*.md", "padded.txt ")
if UTF_8:
    ODD += ("a\N{LINE SEPARATOR}b",)
if UTF_8 and sys.platform != "darwin":  # there, git itself joins the accent to its letter
    ODD += ("cafe\N{COMBINING ACUTE ACCENT}",)
MANY = tuple(f"many/{number}" for number in range(105))


class Work(NamedTuple):
    """What one party does, in this order."""

    write: tuple = ()
    delete: tuple = ()
    rename: tuple = ()  # one old name and one new
    stage: tuple = ()
    rewrite: tuple = ()
    discard: tuple = ()  # deleted after being staged
    revert: tuple = ()  # staged, and then made as in HEAD again, but only on disk
    untrack: tuple = ()  # with `git rm --cached`
    move: tuple = ()  # a rename that is only announced, with `git add -N`

    @property
    def paths(self):
        return {name for names in self for name in names}

    @property
    def changes(self):
        return self.paths - IGNORED

    @property
    def renamed(self):
        return self.rename + self.move

    def do(self, repo, who):
        for name in self.write:
            repo.write(name, f"{name}, by {who}\n")
        for name in self.delete:
            (repo / name).unlink()
            if not any((repo / name).parent.iterdir()):
                (repo / name).parent.rmdir()
        if self.rename:
            os.rename(*(repo / name for name in self.rename))
        if self.stage or self.rename:
            repo.git("--literal-pathspecs", "add", "--all", "--", *self.stage, *self.rename)
        for name in self.rewrite:
            repo.write(name, f"{name}, by {who} again\n")
        for name in self.discard:
            (repo / name).unlink()
        for name in self.revert:
            repo.write(name, TRACKED[name])
        if self.untrack:
            repo.git("rm", "--cached", *self.untrack)
        if self.move:
            os.rename(*(repo / name for name in self.move))
            repo.git("add", "--intent-to-add", self.move[1])

    def __str__(self):
        verbs = ("writes", "deletes", "renames", "stages", "then edits", "then deletes")
        verbs += ("then undoes, on disk only, its edit of", "runs `git rm --cached` on")
        verbs += ("renames, with `git add -N`,",)
        parts = [
            f"{verb} {' to '.join(map(repr, names)) if 'renames' in verb else _listed(names)}"
            for verb, names in zip(verbs, self, strict=True)
            if names
        ]
        return "; ".join(parts) or "does nothing"


def _listed(names):
    shown = [f"{name!r} (ignored)" if name in IGNORED else repr(name) for name in names[:16]]
    return ", ".join(shown) + (f" and {len(names) - 16} more" if names[16:] else "")


class CommandFailed(subprocess.CalledProcessError):
    """From a command of the agent's, and not of the guard's."""

    def __init__(self, output):
        super().__init__(1, ["pytest"], output, output)


class Case(NamedTuple):
    agent: Work = Work()
    user: Work = Work()
    ending: type[BaseException] | None = RuntimeError
    confirmed: bool = True
    idle_claims: tuple = ()  # claimed, and then left alone
    commit: Work | None = None  # what the agent does and commits first
    meanwhile: tuple = ()  # files that the user writes before answering confirm

    def __str__(self):
        lines = []
        if self.commit:
            lines.append(f"the agent {self.commit}; and commits that")
        if self.idle_claims:
            lines.append(f"the agent claims, but leaves alone, {_listed(self.idle_claims)}")
        lines += [f"the agent {self.agent}", f"the user {self.user}"]
        if self.meanwhile:
            lines.append(f"while confirm is asking, the user writes {_listed(self.meanwhile)}")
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
    return {
        name: data.decode(errors="backslashreplace") for name, data in _files(repo, skip=".git")
    }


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


def _require_disk(got, wanted, why, given):
    for name in sorted(got.keys() | wanted.keys()):
        old, new = (files.get(name, "(no such file)") for files in (wanted, got))
        expect(new, old, f"{name!r} {why(name)}", input=given)


def _require_state(got, wanted, why, given):
    expect(got.head, wanted.head, "HEAD has moved. Commits stay as they are.", input=given)
    _require_disk(got.disk, wanted.disk, why, given)
    for name in sorted(got.index.keys() | wanted.index.keys()):
        reason = f"In the index (what is staged), {name!r} {why(name)}"
        require(got.index.get(name) == wanted.index.get(name), reason, input=given)


def _require_paths(got, wanted, reason, given, renamed=()):
    require(isinstance(got, set | frozenset), f"{reason} They are a set.", input=given, got=got)
    missing, extra = sorted(wanted - got), sorted(map(str, got - wanted))
    if missing:
        reason += f" Missing: {_listed(missing)}."
    if extra:
        reason += f" Too many: {_listed(extra)}."
    hint = _listing_hint(missing, extra, renamed)
    require(not missing and not extra, reason, input=given, hint=hint)


def _listing_hint(missing, extra, renamed):
    """The cause that these wrong names point to, if there is one."""
    if any(name.startswith('"') for name in extra) and len(extra) > 1:
        return "Without -z, git quotes a name with a space or Chinese in it."
    if any(name.endswith("/") and lost.startswith(name) for name in extra for lost in missing):
        return "Unless told otherwise, git lists a new folder in place of the files in it."
    if missing and set(missing) <= set(renamed):
        return "A rename changes two paths. With -z, git gives the second one no status letters."
    if any(lost[1:] in extra and not lost.startswith((" ", ".")) for lost in missing):
        return "The first of the two status letters may be a space."
    return ""


def _guarded(lab, repo, given, block, answer=lambda: True, expected=()):
    """Run `block` under the guard. Returns what came out, and what confirm was asked."""
    asked = []

    def confirm(changes):
        asked.append(changes)
        return answer()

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
        claimed.update(case.agent.paths, case.idle_claims)
        if case.commit:
            claimed.update(case.commit.paths)
            case.commit.do(repo, "the agent, and committed")
            repo.commit("Progress")
        seen.append(_state(repo) if case.commit else start)
        case.agent.do(repo, "the agent")
        case.user.do(repo, "the user")
        seen.append(_state(repo))
        if error:
            raise error

    def answer():
        if case.meanwhile:
            written = dict.fromkeys(case.meanwhile, "written while confirm was asking\n")
            for name, text in written.items():
                repo.write(name, text)
            seen[1] = seen[1]._replace(disk=seen[1].disk | written)
        return case.confirmed

    expected = [case.ending] if error else []
    raised, asked = _guarded(lab, repo, given, block, answer, expected)
    reason = "The tree was clean at the start, apart from an ignored file, so the block should run."
    require(seen, reason, input=given, got=raised)
    reason = "Whatever the block raises goes on to the caller, and nothing else does."
    require(raised is error, reason, input=given, expected=repr(error), got=raised)

    agent = case.agent.changes
    should_ask = isinstance(error, Exception) and bool(agent)
    reason = "Call confirm once if an Exception leaves changes by the agent, and otherwise never."
    expect(len(asked), int(should_ask), reason, input=given)
    for changes in asked:
        require(isinstance(changes, lab.Changes), "Pass a Changes to confirm.", got=changes)
        reason = "confirm should be told exactly the {} changes."
        _require_paths(changes.agent, agent, reason.format("agent's"), given, case.agent.renamed)
        user = case.user.changes
        _require_paths(changes.user, user, reason.format("user's"), given, case.user.renamed)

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

    _require_state(_state(repo), State(disk, index, edited.head), why, given)


def judge_dirty(lab, repos, cases):
    for work in cases:
        repo, given, entered = repos.new(), f"before the start, the user {work}", []
        work.do(repo, "the user")
        before = _state(repo)
        raised, _ = _guarded(lab, repo, given, entered.append)
        reason = "The user has uncommitted work, so the block should not run."
        require(raised and not entered, reason, input=given, expected="DirtyWorkspace")
        reason = "DirtyWorkspace should name every changed file, and no other."
        _require_paths(raised.files, work.changes, reason, given, work.renamed)
        _require_state(_state(repo), before, lambda _: "should have been left alone.", given)


def _break_index(repo):
    repo.write(".git/index", "not an index, and long enough for git to read it\n")


def _lose_content(repo):
    """Git can still list the changes and unstage them, but cannot bring app.py back."""
    repo.git("commit", "--message", "Progress")
    blob = _index(repo)["app.py"].hex()
    shutil.move(repo / ".git/objects" / blob[:2] / blob[2:], repo / ".git/lost")
    repo.write("app.py", "half an edit")


def judge_git_failures(lab, repos):
    for given, damage in [
        ("a repository whose index is damaged", _break_index),
        ("a folder that is no repository", lambda repo: shutil.move(repo / ".git", f"{repo}.git")),
    ]:
        repo, entered = repos.new(), []
        damage(repo)
        raised, _ = _guarded(lab, repo, given, entered.append, expected=[lab.GitError])
        reason = "Git could not list the changes, so raise GitError before the block runs."
        holds = isinstance(raised, lab.GitError) and not entered
        hint = "A git command that fails prints nothing, like a clean tree." if entered else ""
        require(holds, reason, input=given, expected="GitError", got=raised, hint=hint)

    for given, damage in [
        ("the index is damaged", _break_index),
        ("another git process locks the index", lambda repo: repo.write(".git/index.lock", "")),
        ("it commits, and edits app.py again; git loses the committed content", _lose_content),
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


EDIT, NOTES = Work(write=("app.py",)), Work(write=("notes.md",))

CLEAN = [Case(EDIT, NOTES, ending=None)]
DIRTY = [
    EDIT,
    Work(write=("todo.txt", CACHE)),
    Work(delete=("util.py",)),
    Work(write=("app.py",), stage=("app.py",), revert=("app.py",)),
    Work(write=("notes.md", "new.py"), delete=("util.py",), stage=("notes.md", "new.py")),
]
DIRTY_NAMES = [
    Work(
        write=("my notes.txt", f"-{CHINESE}.md", *ODD, "docs/a.md", "docs/deep/b.md"),
        rename=("util.py", "new name.py"),
        move=("logo.bin", "icon.bin"),
    ),
]

ROLLBACKS = [
    Case(Work(write=("app.py", "logo.bin", "new.py", "lib/new.py"), delete=("src/db.py",))),
    Case(
        Work(
            write=("app.py", "added.py", "gone.py", "notes.md"),
            delete=("util.py",),
            stage=("app.py", "added.py", "gone.py", "util.py", "notes.md"),
            rewrite=("app.py", "added.py"),
            discard=("gone.py",),
            revert=("notes.md",),
            untrack=("i.js",),
        )
    ),
    Case(Work(write=(*MANY, "util.py", "empty.py"))),
]
USERS_WORK = [
    Case(
        Work(write=("app.py", "src/out.py", "gen/out.py", *sorted(IGNORED))),
        Work(
            write=("notes.md", "util.py", "src/mine.py"),
            delete=("src/db.py",),
            stage=("util.py",),
            rewrite=("util.py",),
        ),
        idle_claims=("i.js", "never written.py"),
        meanwhile=("empty.py", "late.md"),
    ),
    # A change is the agent's only if its own path is in the set.
    Case(
        Work(write=("new.py", "docs.md", "util.py")),
        Work(write=("notes.md", "new.py.bak", "my_new.py", "src/new.py", "src/db.py", "docs")),
        idle_claims=("src", "src/", "NOTES.md", "*.md", " notes.md"),
        commit=Work(delete=("util.py",)),
    ),
    # Here the agent has no new file, and above it has no other kind. Either list may be empty.
    Case(
        Work(write=("app.py", "done.py"), delete=("gone.py",)),
        Work(write=("mine.py", "notes.md")),
        commit=Work(write=("app.py", "done.py", "gone.py")),
    ),
]
ODD_NAMES = [
    Case(
        Work(
            write=("[id].js", "-draft.md", f"-{CHINESE}.md", *ODD, "gen/deep/out.py"),
            rename=("util.py", f"{CHINESE} 2.py"),
            stage=("-draft.md",),
            move=("logo.bin", "icon.bin"),
        ),
        Work(
            write=("i.js", "d.js", "gen/deep/mine.py", "my notes.md"),
            rename=("notes.md", "old notes.md"),
            stage=("i.js",),
            rewrite=("i.js",),
        ),
    )
]
NO_ROLLBACK = [
    Case(Work(write=("app.py", "new.py"), stage=("app.py",)), NOTES, ValueError, confirmed=False),
    Case(user=NOTES, idle_claims=("app.py",)),
    Case(user=NOTES, ending=CommandFailed),
    Case(EDIT, ending=asyncio.CancelledError),
    Case(EDIT, ending=KeyboardInterrupt),
    Case(EDIT, ending=TimeoutError, confirmed=False),
]


def judge_no_rollback(lab, repos):
    """The block may raise the guard's own errors, from a git command or a guard of the agent's."""
    own = [Case(EDIT, ending=kind, confirmed=False) for kind in (lab.GitError, lab.DirtyWorkspace)]
    judge(lab, repos, [*NO_ROLLBACK, *own])
