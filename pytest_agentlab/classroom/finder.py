"""Finding one student's answer by its content, among whatever they handed in."""

import ast
import posixpath
import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from pytest_agentlab.classroom.archives import File, Refused, Walk, on_disk
from pytest_agentlab.grading.answer import Answer
from pytest_agentlab.grading.course import MANIFEST, InputError, Lab, find_labs
from pytest_agentlab.grading.shape import functions
from pytest_agentlab.grading.sources import defined_share, is_worked, parse_answer
from pytest_agentlab.grading.text import cut, decode, printable

MOST_CODE = 2 << 20
MOST_NOTEBOOK = 100 << 20  # with its stored output
_MOST_CANDIDATES = 50
# These may quote an answer, but are never one.
_PROSE = (".md", ".rst", ".tex", ".html", ".htm", ".xml", ".diff", ".patch", ".log", ".pyc")
_KINDS = {
    b"%PDF": "a PDF",
    b"PK\x03\x04": "an office document",
    b"\xd0\xcf\x11\xe0": "an office document",
    b"{\\rtf": "an office document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"PK\x05\x06": "an empty zip",
    b"Rar!": "a RAR archive, not a zip",
    b"7z\xbc\xaf": "a 7z archive, not a zip",
    b"\x1f\x8b": "a gzip archive, not a zip",
}


@dataclass(frozen=True)
class _Candidate:
    answer: Answer
    named: bool  # as it was handed out
    whole: bool  # it is named so, or has most of the tasks
    borrowed: bool  # it has the name of another of the course's files
    lab: Lab

    @cached_property
    def worked(self) -> bool:
        return is_worked(self.answer, self.lab)

    @property
    def rank(self) -> tuple[object, ...]:
        left = self.answer.source.count("raise NotImplementedError")
        path = self.answer.path
        return not self.worked, not self.whole, left, not self.named, path.count("/"), path


def find_answer(path: Path, lab: Lab) -> Answer:
    """The answer in a file, zip or folder. Raises `InputError` with the reason if it has none."""
    path = path.resolve()
    if not path.exists():
        raise InputError("Nothing was handed in.")
    return Finder(lab).find([File("", path) if path.is_dir() else on_disk(path)])


class Finder:
    def __init__(self, lab: Lab) -> None:
        if lab.manifest is None:
            raise InputError(f"{lab.id} has not been built; run `agentlab build {lab.id}`")
        self._lab = lab
        parts = list(functions(ast.parse(lab.manifest.stub).body))
        self._tasks = [part.node.name for part in [p for p in parts if p.todo] or parts]
        self._names = {lab.answer_name, lab.notebook_path.name}
        self._given = {path.name for path in lab.folder.rglob("*.py")} - self._names
        for other in find_labs(lab.course):
            self._given |= {other.notebook_path.name, *(p.name for p in other.folder.glob("*.py"))}

    def find(self, entries: Iterable[File]) -> Answer:
        try:
            return self._find(entries)
        except OSError as error:
            raise InputError(f"The submission cannot be read: {error.strerror}.") from None
        except InputError as error:
            raise InputError(printable(cut(str(error), 1000))) from None

    def _find(self, entries: Iterable[File]) -> Answer:
        walk, found, others = Walk(), [], []
        for file, head in walk.files(entries):
            try:
                outcome = self._examine(file, head, walk)
            except Refused:
                raise
            except InputError as error:
                walk.problems.append(str(error))
                continue
            if isinstance(outcome, str):
                others.append(f"{file.name} {outcome}")
            else:
                found.append(outcome)
            if len(found) > _MOST_CANDIDATES:
                raise Refused(f"More than {_MOST_CANDIDATES} files look like an answer.")
        found = [each for each in found if not each.borrowed] or found
        if len(found) > 1:  # ranking parses each, which the usual lone answer can do without
            found.sort(key=lambda each: each.rank)
        if walk.problems and not (found and found[0].worked):
            raise InputError(walk.problems[0])  # the work may well be in there
        if found:
            return self._chosen(found, walk.problems)
        if not others:
            raise InputError("Nothing was handed in.")
        raise InputError(f"No answer to {self._lab.id} was found: {_some(others, '; ')}.")

    def _examine(self, file: File, head: bytes, walk: Walk) -> _Candidate | str:
        """The answer in `file`, or what it is instead."""
        name = posixpath.basename(file.name)
        named = name.lower() in map(str.lower, self._names)
        if kind := next((kind for start, kind in _KINDS.items() if head.startswith(start)), ""):
            return f"is {kind}"
        if name.lower().endswith(_PROSE) or name == MANIFEST:
            return "is neither Python nor a notebook"
        if self._is_elsewhere(file.name):
            return "is another part of the course"
        code = bool(re.search(r"\.(py|ipynb)\b", name, re.IGNORECASE))
        if not code and re.search(rb"[\x01-\x08]", head):
            return "is neither Python nor a notebook"
        limit = MOST_NOTEBOOK if decode(head).lstrip().startswith("{") else MOST_CODE
        if file.size > limit:
            if code:
                raise InputError(f"{file.name} is past the size limit of {limit >> 20} MB.")
            return "is too large to be an answer"
        data = walk.read(file, limit) if file.size > len(head) else head
        text = decode(data)
        if not text.strip():
            return "is empty"
        borrowed = not named and (name in self._given or name.startswith(("test_", "conftest.")))
        share = defined_share(text, self._tasks)
        lone_notebook = ".ipynb" in name.lower() and not borrowed
        if not (named or lone_notebook or share > (0.5 if borrowed else 0)):
            return "defines none of the lab's tasks"
        try:
            answer = parse_answer(printable(file.name), data, self._lab)
        except InputError:
            if not code and '"cells"' not in text:
                return "is neither Python nor a notebook"
            raise
        if not (named or share):
            return "defines none of the lab's tasks"
        return _Candidate(answer, named, named or share > 0.5, borrowed, self._lab)

    def _is_elsewhere(self, name: str) -> bool:
        """In a whole repository: the reference solution, or a file of another lab."""
        if f"/solutions/{self._lab.id}/" in f"/{name}":
            return True
        inside = re.search(r"(?:^|/)labs/(\d+_[^/]+)/", name)
        other = inside is not None and inside[1] != self._lab.id
        return other and posixpath.basename(name) not in self._names

    def _chosen(self, ranked: list[_Candidate], problems: list[str]) -> Answer:
        best, *rest = ranked
        answer, notes = best.answer, []
        if rest or answer.name not in self._names:
            notes.append(f"Graded {answer.path}, found by its content.")
        review = [f"Graded {answer.path}, but {printable(problem)}" for problem in problems[:3]]
        rivals = [each.answer for each in rest if each.worked and each.whole >= best.whole]
        essence = _essence(answer.source) if rivals else None
        if different := [each.path for each in rivals if _essence(each.source) != essence]:
            review.append(f"More than one answer: graded {answer.path}, not {_some(different)}.")
        elif not best.whole and any(each.whole for each in rest):
            review.append(f"Graded {answer.path}, which has only some of the lab's tasks.")
        return replace(answer, notes=notes + answer.notes, review=review + answer.review)


def _essence(source: str) -> object:
    """What two copies of one answer share, be they a file and a notebook."""
    try:
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(source).body
        return [ast.dump(node) for node in body if not isinstance(node, ast.Expr)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return source


def _some(texts: list[str], separator: str = ", ") -> str:
    return separator.join(texts[:3] + [f"and {len(texts) - 3:,} more"] * (len(texts) > 3))
