"""Finding one student's answer by its content, among whatever they handed in."""

import ast
import posixpath
import re
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.answers.cells import is_notebook, read_notebook
from pytest_agentlab.answers.finding import defined_share, is_worked, parse_answer
from pytest_agentlab.answers.functions import functions
from pytest_agentlab.answers.statements import parse
from pytest_agentlab.basics.course import MANIFEST, Lab, find_labs
from pytest_agentlab.basics.encodings import decode
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.text import cut, printable
from pytest_agentlab.classroom.archives import File, Refused, Walk, on_disk

MOST_CODE = 2 << 20
MOST_NOTEBOOK = 100 << 20  # with its stored output
MOST_SECONDS = 30.0  # of CPU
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
    in_place: bool  # where a checkout keeps it
    tasks: float  # the share of the lab's tasks that it defines
    likeness: float  # the share of all the stub's functions
    doubtful: bool  # its name says one thing and its content another
    lab: Lab

    @cached_property
    def worked(self) -> bool:
        return is_worked(self.answer, self.lab)

    @property
    def whole(self) -> bool:
        return self.named or self.likeness > 0.5

    @property
    def rank(self) -> tuple[object, ...]:
        answer = self.answer
        left, notebook = answer.source.count("raise NotImplementedError"), bool(answer.places)
        merit = (not self.worked, not self.whole, left, not self.named, not self.in_place)
        return *merit, notebook, answer.path.count("/"), answer.path


def find_answer(path: Path, lab: Lab) -> Answer:
    """The answer in a file, zip or folder. Raises `InputError` with the reason if it has none."""
    path = path.resolve()
    if not path.exists():
        raise InputError("Nothing was handed in.")
    return Finder(lab).find([File("", path)] if path.is_dir() else on_disk([path]))


class Finder:
    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        parts = list(functions(ast.parse(lab.built.stub).body))
        self._tasks = [part.node.name for part in [p for p in parts if p.todo] or parts]
        self._functions = [part.node.name for part in parts]
        self._places = (f"/labs/{lab.id}/{lab.answer_name}", f"/notebooks/{lab.notebook_path.name}")
        self._names = {lab.answer_name, lab.notebook_path.name}
        self._given = {path.name for path in lab.folder.rglob("*.py")} - self._names
        for other in find_labs(lab.course):
            self._given |= {other.notebook_path.name, *(p.name for p in other.folder.glob("*.py"))}

    def find(self, entries: Iterable[File]) -> Answer:
        try:
            with _cpu_limit():
                return self._find(entries)
        except OSError as error:
            raise InputError(f"The submission cannot be read: {error.strerror}.") from None
        except InputError as error:
            raise InputError(printable(cut(str(error), 1000))) from None
        except Exception as error:  # whatever it is, it must not stop the rest of the class
            raise InputError(f"The submission cannot be read ({type(error).__name__}).") from None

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
        if any(each.in_place for each in found):  # other files of a checkout may look similar
            found = [each for each in found if each.in_place or each.likeness > 0.5]
        found = [each for each in found if not each.doubtful] or found
        if len(found) > _MOST_CANDIDATES:
            raise Refused(f"More than {_MOST_CANDIDATES} files look like an answer.")
        if len(found) > 1:  # ranking is slow, and a lone answer needs none
            found.sort(key=lambda each: each.rank)
        if walk.problems and not (found and found[0].worked):
            raise InputError(walk.problems[0])  # the work may be in the file that would not open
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
        is_json = head.lstrip(b"\0\xef\xbb\xbf\xfe\xff \t\r\n").startswith(b"{")  # in any encoding
        limit = MOST_NOTEBOOK if is_json else MOST_CODE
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
            if len(data) > MOST_CODE and _code_size(file.name, text) > MOST_CODE:
                raise InputError(
                    f"The code in {file.name} is past the limit of {MOST_CODE >> 20} MB."
                )
            answer = parse_answer(printable(file.name), data, self._lab)
        except InputError:
            if not code and '"cells"' not in text:
                return "is neither Python nor a notebook"
            raise
        if not (named or share):
            return "defines none of the lab's tasks"
        in_place = f"/{file.name}".endswith(self._places)
        likeness = defined_share(text, self._functions)
        ours = name.startswith("test_") or f"labs/{self._lab.id}/" in file.name
        doubtful = (borrowed and (ours or likeness <= 0.5)) or not (share or in_place)
        return _Candidate(answer, named, in_place, share, likeness, doubtful, self._lab)

    def _is_elsewhere(self, name: str) -> bool:
        """In a whole repository: a reference solution, or a file of another lab."""
        if re.search(rf"(^|/)solutions/(\d+_[^/]+|{re.escape(self._lab.id)})/", name):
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
        elif not best.whole and (best.tasks <= 0.5 or any(each.whole for each in rest)):
            review.append(f"Graded {answer.path}, which has only a part of the lab's code.")
        return replace(answer, notes=notes + answer.notes, review=review + answer.review)


@contextmanager
def _cpu_limit() -> Iterator[None]:
    """A file can be made to parse slowly, and parsing happens outside the sandbox."""

    def refuse(*_: object) -> None:
        raise Refused(f"Searching the files went past the limit of {MOST_SECONDS:g} s.")

    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGVTALRM, refuse)
    signal.setitimer(signal.ITIMER_VIRTUAL, MOST_SECONDS, 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def _code_size(name: str, text: str) -> int:
    cells = read_notebook(name, text).cells if is_notebook(name, text) else None
    return len(text) if cells is None else sum(len(c.source) for c in cells if c.kind == "code")


def _essence(source: str) -> object:
    """What two copies of one answer share, be they a file and a notebook."""
    try:
        return [ast.dump(node) for node in parse(source).body if not isinstance(node, ast.Expr)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return source


def _some(texts: list[str], separator: str = ", ") -> str:
    if len(texts) > 3:
        texts = [*texts[:3], f"and {len(texts) - 3:,} more"]
    return separator.join(texts)
