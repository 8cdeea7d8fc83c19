"""Working out every change of an update, before any file is touched."""

import codecs
import json
import re
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from pytest_agentlab.answers.cells import PROSE, STAMP, read_notebook
from pytest_agentlab.authoring import notebooks
from pytest_agentlab.authoring.files import write_new
from pytest_agentlab.basics.course import LANGUAGE_FILE, MANIFEST, Lab, find_labs
from pytest_agentlab.basics.encodings import decode, is_utf8
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.files import PACKAGE
from pytest_agentlab.basics.language import N_, _, translate
from pytest_agentlab.learning.update.code import Unsure, merge
from pytest_agentlab.learning.update.notebooks import merge_notebook
from pytest_agentlab.learning.update.sources import Source, files_in, version_of
from pytest_agentlab.learning.update.units import units_in

_WAY_OUT = N_(
    "Settle each of these and run the update again. Or move the file out of the course, update, "
    "and copy your answers into the new file."
)


@dataclass
class Plan:
    # The new content by path, or None for a file that goes. They are to be written in this order.
    changes: dict[str, bytes | None] = field(default_factory=dict)
    merged: list[str] = field(
        default_factory=list
    )  # the changed files that hold the learner's work
    new_labs: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def make_plan(course: Path, source: Source) -> Plan:
    """Raises `InputError`, with every reason, if some of the learner's work might not be kept."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        labs = {name: data for name, data in source.files.items() if name.startswith("labs/")}
        write_new(Path(scratch), labs)
        new_labs = find_labs(Path(scratch)) if labs else []
        _require_same_course(course, source, new_labs)
        return _Planner(course, source).plan(new_labs)


def _require_same_course(course: Path, source: Source, new_labs: list[Lab]) -> None:
    files, name = source.files, source.name
    if not new_labs or any(path.startswith("solutions/") for path in files):
        raise InputError(f"{name} is not a learner's copy, as `agentlab release` and `init` make")
    own = {lab.id for lab in find_labs(course)}
    if own and not own & {lab.id for lab in new_labs}:
        raise InputError(f"{name} is another course: it has none of this copy's labs")
    for lab in new_labs:
        notebook = files.get(_name(lab, lab.notebook_path))
        worked = notebook and not read_notebook(lab.id, decode(notebook)).untouched
        stubs = _stubs(lab).items()
        if worked or any(decode(files.get(path, b"")) != stub for path, stub in stubs):
            raise InputError(f"{name} has someone's work in {lab.id}; use your instructor's copy")
    pyproject = course / "pyproject.toml"
    theirs = version_of(files.get(pyproject.name, b""))
    if theirs and pyproject.is_file() and theirs < version_of(pyproject.read_bytes()):
        raise InputError(f"{name} has an older pytest-agentlab than this copy")


class _Planner:
    def __init__(self, course: Path, source: Source) -> None:
        self._course, self._new = course, source.files
        self._wanted: dict[str, bytes | None] = dict(source.files)
        self._plan = Plan()
        self._doubts: list[str] = []

    def plan(self, new_labs: list[Lab]) -> Plan:
        for lab in new_labs:
            self._lab(Lab(self._course / "labs" / lab.id), lab)
        self._course_files()
        changes = {name: data for name, data in self._wanted.items() if self._differs(name, data)}
        for name in changes:
            self._require_free(name)
        if self._doubts:
            heading = _("nothing was changed, since your work might not be kept:")
            listed = "".join(f"\n  {translate(doubt)}" for doubt in dict.fromkeys(self._doubts))
            raise InputError(f"{heading}{listed}\n{_(_WAY_OUT)}")
        merged = [name for name in self._plan.merged if name in changes]
        # The old handout and lab.json tell the learner's text from ours. They are replaced after
        # the answers, so that an update which was killed halfway can be run again.
        order = sorted(changes, key=lambda name: (name not in merged, name.endswith(MANIFEST)))
        self._plan.changes, self._plan.merged = {name: changes[name] for name in order}, merged
        return self._plan

    def _lab(self, old: Lab, new: Lab) -> None:
        names = [*_stubs(new), _name(new, new.notebook_path)]
        if old.manifest is None:
            if any(self._read(name) not in (None, self._new.get(name)) for name in names):
                self._doubts.append(f"labs/{old.id}/{MANIFEST} is missing; restore it")
            self._plan.new_labs.append(new.id)
            return
        for name in dict.fromkeys([*names, *(n for n in _stubs(old) if n in self._new)]):
            update = self._notebook if name.endswith(".ipynb") else self._file
            try:
                update(name, old, new)
            except (Unsure, InputError) as doubt:
                self._doubts.append(f"{name}: {translate(str(doubt))}")
        for path in old.check_files:
            name = _name(old, path)
            if name not in self._new and re.search(rb"\bmark\.task\b", path.read_bytes()):
                self._wanted[name] = None  # its points would count beside the new checks'
                self._plan.notes.append(f"{name}: these checks are no part of the lab now")
        self._require_no_own_module_replaced(old)

    def _file(self, name: str, old: Lab, new: Lab) -> None:
        is_main = name == _name(new, new.answer_path)
        old_name = _name(old, old.answer_path) if is_main else name
        old_stub, new_stub = _stubs(old).get(old_name), decode(self._new[name])
        if old_stub is None:
            return  # it was given whole, or is new
        data = self._read(old_name)
        if old_name != name:
            if self._read(name) not in (None, self._new[name]):
                raise Unsure("the lab's file now has this name; rename yours")
            self._wanted.setdefault(old_name, None)
        if data is None or decode(data) == old_stub:
            return
        self._plan.merged.append(name)
        self._wanted[name] = data
        if old_stub == new_stub:
            return
        if not is_utf8(data) or b"\0" in data:
            raise Unsure("it is not UTF-8; save it as UTF-8")
        text = decode(data)
        if re.search(r"^(<{7}|>{7}) ", text, re.MULTILINE):
            raise Unsure("it holds git's conflict markers; run `git merge --abort`")
        if units_in(0, text) is None:
            raise Unsure("it has a syntax error; `pytest labs/` shows where")
        merged = merge([old_stub], [new_stub], [text])
        if merged.fresh:
            raise Unsure("it has none of the code that was handed out")
        newline = "\r\n" if b"\r\n" in data else "\n"
        mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
        self._wanted[name] = mark + merged.cells[0].replace("\n", newline).encode()
        self._plan.notes += [f"{name}: {translate(note)}" for note in merged.notes]

    def _notebook(self, name: str, old: Lab, new: Lab) -> None:
        data = self._read(name)
        if data is None or name not in self._new:
            return
        text, theirs = decode(data), json.loads(self._new[name])
        read_notebook("it", text)
        own = json.loads(text, strict=False)
        if _stamps(own) == _stamps(theirs) and old.stub == new.stub:
            self._wanted[name] = data
        elif notebooks.is_worked(self._course / name):
            if not is_utf8(data):
                raise Unsure("it is not UTF-8; open it in Jupyter and save it")
            before = json.loads(notebooks.render(old, old.stub))
            merged, notes = merge_notebook(before, theirs, own, old.handout)
            written = json.dumps(merged, indent=1, ensure_ascii=False) + "\n"
            self._wanted[name] = written.encode(errors="backslashreplace")
            self._plan.merged.append(name)
            self._plan.notes += [f"{name}: {translate(note)}" for note in notes]

    def _require_no_own_module_replaced(self, old: Lab) -> None:
        """A module that only the learner's work mentions is theirs, whatever the new lab has."""
        work = [old.notebook_path, *(self._course / name for name in _stubs(old))]
        written = b"".join(path.read_bytes() for path in work if path.is_file())
        given = [path for path in files_in(old.folder) if path not in work]
        for path in old.folder.glob("*.py"):
            name, stem = _name(old, path), re.escape(path.stem.encode())
            if path in work or name not in self._new or not self._differs(name, self._new[name]):
                continue
            others = b"".join(
                each.read_bytes()
                for each in given
                if each != path and _name(old, each) in self._new
            )
            used = rb"\b(from +|import +([\w. ]+, *)*)%s\b" % stem
            known = re.search(rb"%s|\b%s\.py\b" % (used, stem), others)
            if re.search(used, written) and not known:
                self._doubts.append(f"{name}: the lab now has a file of this name; rename yours")

    def _course_files(self) -> None:
        self._wanted.setdefault(f"labs/{LANGUAGE_FILE}", None)  # the new copy's language holds
        tour = f"notebooks/{notebooks.TOUR}"
        if tour in self._new and notebooks.is_worked(self._course / tour):
            self._wanted[tour] = self._read(tour)
        if (own := self._read(".gitignore")) and (new := self._new.get(".gitignore")):
            # The learner's own lines may keep their secrets out of git.
            missing = [line for line in new.splitlines() if line not in own.splitlines()]
            self._wanted[".gitignore"] = (
                b"\n".join([own.rstrip(), *missing, b""]) if missing else own
            )
        if f"{PACKAGE.name}/__init__.py" in self._new:
            for path in files_in(self._course / PACKAGE.name):
                self._wanted.setdefault(path.relative_to(self._course).as_posix(), None)

    def _require_free(self, name: str) -> None:
        path = self._course / name
        above = [each for each in path.parents if self._course in each.parents]
        for each in (path, *above):
            wrong_kind = each.is_dir() if each == path else each.is_file()
            if each.is_symlink() or wrong_kind:
                shown = each.relative_to(self._course).as_posix()
                self._doubts.append(f"{shown} is a link, or stands in the way of a new file")

    def _differs(self, name: str, data: bytes | None) -> bool:
        """Line ends do not count, since git changes them on Windows."""
        now = self._read(name)
        if now is None or data is None:
            return now != data
        return now.replace(b"\r\n", b"\n") != data.replace(b"\r\n", b"\n")

    def _read(self, name: str) -> bytes | None:
        path = self._course / name
        return path.read_bytes() if path.is_file() else None


def _name(lab: Lab, path: Path) -> str:
    return path.relative_to(lab.course).as_posix()


def _stubs(lab: Lab) -> dict[str, str]:
    """The files that a learner edits, as they were handed out, by their path in the course."""
    stubs = {lab.answer_name: lab.built.stub, **lab.module_stubs}
    return {_name(lab, lab.folder / name): stub for name, stub in stubs.items()}


def _stamps(notebook: dict[str, dict[str, str]]) -> list[str | None]:
    return [notebook.get("metadata", {}).get(key) for key in (STAMP, PROSE)]
