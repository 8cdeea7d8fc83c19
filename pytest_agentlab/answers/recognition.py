"""Knowing a solution or a hidden check by its content, under any name, layout or wrapping."""

import ast
import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from pytest_agentlab.answers.cells import is_notebook, read_notebook
from pytest_agentlab.answers.functions import Function, functions, is_empty
from pytest_agentlab.answers.statements import parse
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.encodings import decode, read_text
from pytest_agentlab.basics.errors import InputError

_MARKER = re.compile(r"^\s*#+ *BEGIN SOLUTION", re.MULTILINE)
# Formatters change quotes, brackets, commas and spaces, so these do not count.
_TOKEN = re.compile(r"#.*|(\w+|[-+*/%<>=!&|^~@.])")
_RUN = 4  # tokens
_DISTINCT = 8  # runs; a shorter body, such as `return n + 1`, may stand anywhere by chance
_LARGE = 1 << 20  # characters; a larger text with no function in it is taken for data
_UNPACKERS = {b"\x1f\x8b": gzip.decompress, b"BZh": bz2.decompress, b"\xfd7zXZ": lzma.decompress}
_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError)
_Runs = set[tuple[str, ...]]


class Secrets:
    """What must not leave one lab."""

    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._tasks = {part.node.name for part in functions(parse(lab.stub).body) if part.todo}

    def found_in(self, text: str, *, expected: bool) -> bool:
        """An `expected` file, such as a check or the handout, may quote a part of a solution."""
        defined = set(re.findall(r"def +(\w+)", text))
        if expected and not self._are_most(defined):
            return False
        if len(text) > _LARGE and not defined:
            return False
        runs = _runs(text)
        copied = {name for name, body in self._bodies.items() if _mostly_in(body, runs)}
        if expected:
            return self._are_most(copied & defined)
        if any(name in defined or len(self._bodies[name]) >= _DISTINCT for name in copied):
            return True
        is_answer = self._are_most(defined) and self._are_most(_written(text))
        return is_answer or any(_mostly_in(private, runs) for private in self._private)

    def _are_most(self, names: set[str]) -> bool:
        return 2 * len(names & self._tasks) > len(self._tasks)

    @cached_property
    def _bodies(self) -> dict[str, _Runs]:
        """What each task's function has in the solution and not in the stub."""
        path, given = self._lab.solution_path, _runs(self._lab.stub)
        with suppress(OSError, SyntaxError):
            nodes = [part.node for part in functions(parse(read_text(path)).body)]
            return {n.name: _runs(_body(n)) - given for n in nodes if n.name in self._tasks}
        return {}

    @cached_property
    def _private(self) -> list[_Runs]:
        """The hidden checks, their helpers and the audit's answers, less what is public."""
        folder, public = self._lab.solution_folder, _runs(self._lab.stub)
        public = public.union(*(_runs(read_text(path)) for path in self._lab.check_files))
        paths: list[Path] = [*folder.glob("*.py"), *folder.glob("right/*.py")]
        found = (_runs(read_text(path)) - public for path in (*paths, *folder.glob("wrong/*.py")))
        return [runs for runs in found if len(runs) >= _DISTINCT]


def has_marker(text: str) -> bool:
    return bool(_MARKER.search(text))


@lru_cache(maxsize=4)  # every lab of a course looks at the same text in turn
def _runs(text: str) -> _Runs:
    tokens = list(filter(None, _TOKEN.findall(text)))
    return set(zip(*(tokens[start:] for start in range(_RUN)), strict=False))


def _mostly_in(part: _Runs, whole: _Runs) -> bool:
    return bool(part) and len(part & whole) >= 0.8 * len(part)


def _body(node: Function) -> str:
    statements = node.body if ast.get_docstring(node) is None else node.body[1:]
    return "\n".join(map(ast.unparse, statements))


def _written(text: str) -> set[str]:
    """The functions that have a body. If Python cannot read the text, all of them."""
    try:
        return {part.node.name for part in functions(parse(text).body) if not is_empty(part.node)}
    except (SyntaxError, ValueError, RecursionError):
        return set() if "NotImplementedError" in text else set(re.findall(r"def +(\w+)", text))


def texts_in(data: bytes, depth: int = 0) -> Iterator[str]:
    """The text of a file, of a notebook's cells, or of each file in an archive."""
    try:
        members = _members(data)
    except (*_DAMAGE, zipfile.BadZipFile, tarfile.TarError):
        raise InputError("is an archive that cannot be looked into") from None
    if members is not None and depth > 4:
        raise InputError("is an archive that is nested too deeply to look into")
    for member in members or []:
        yield from texts_in(member, depth + 1)
    if members is None:
        text = decode(data, None if b"\0" in data[:100] else "utf-8")  # only code matters here
        with suppress(InputError):
            if is_notebook("", text):
                text = "\n".join(cell.source for cell in read_notebook("", text).cells)
        yield text


def _members(data: bytes) -> list[bytes] | None:
    """None if it is no archive."""
    if data.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return [archive.read(entry) for entry in archive.infolist()]
    if data[257:262] == b"ustar":
        with tarfile.open(fileobj=io.BytesIO(data)) as tar:
            return [
                file.read() for entry in tar if entry.isfile() and (file := tar.extractfile(entry))
            ]
    if data.startswith((b"Rar!\x1a", b"7z\xbc\xaf", b"\x28\xb5\x2f\xfd")):
        raise ValueError("Python cannot open it")
    return next(
        ([unpack(data)] for start, unpack in _UNPACKERS.items() if data.startswith(start)), None
    )
