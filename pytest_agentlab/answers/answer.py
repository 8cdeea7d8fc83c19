"""An answer: the text of the code being graded, wherever it came from.

A line of an answer is one number. The lines of its own modules are counted on after those of its
main file, and `place` says which file and line a number means.
"""

import hashlib
import io
import re
import tokenize
from contextlib import suppress
from dataclasses import dataclass, field

from pytest_agentlab.basics.encodings import decode, encoding_of


@dataclass(frozen=True)
class Answer:
    path: str  # names it in messages and tracebacks; the worker never opens it
    source: str
    sha256: str
    notes: list[str] = field(default_factory=list)
    review: list[str] = field(default_factory=list)
    # For a notebook, what to call each line of `source`: "cell 4, line 2". None for a .py file.
    places: list[str] | None = None
    # Its own files, by their path from its folder: the source of modules, and data in base64.
    modules: dict[str, str] = field(default_factory=dict)
    data: dict[str, str] = field(default_factory=dict)

    @classmethod
    def from_bytes(cls, path: str, data: bytes) -> "Answer":
        encoding, guessed = encoding_of(data)
        notes = []
        if guessed and (declared := _declared_encoding(data)):
            encoding = declared
        elif guessed:
            notes.append(
                f"This file is not UTF-8, and was read as {encoding}. If its words come out wrong, "
                "save it as UTF-8, or name its encoding in a first line like `# coding: cp949`."
            )
        return cls(path, decode(data, encoding), hashlib.sha256(data).hexdigest(), notes)

    @classmethod
    def from_text(cls, path: str, source: str) -> "Answer":
        return cls.from_bytes(path, source.encode(errors="replace"))

    @property
    def name(self) -> str:
        return self.path.replace("\\", "/").rpartition("/")[2]

    def path_of(self, module: str) -> str:
        """What tracebacks call one of its modules."""
        return self.path.removesuffix(self.name) + module

    @property
    def offsets(self) -> dict[str, int]:
        """For each file, by its name in tracebacks, what to add to a line number in it."""
        found, before, text = {self.path: 0}, 0, self.source
        for module, source in self.modules.items():
            before += text.count("\n") + 1
            found[self.path_of(module)], text = before, source
        return found

    def main_line(self, line: int | None) -> int | None:
        """The line for an editor to open, if it is one of the main file."""
        if line is None or self.is_in_module(line):
            return None
        if self.places is None or self.name.endswith(".ipynb"):
            return line
        exported = re.fullmatch(rf"{re.escape(self.name)}, line (\d+)", self.place(line))
        return int(exported[1]) if exported else None

    def is_in_module(self, line: int) -> bool:
        return self._in_module(line) is not None

    def _in_module(self, line: int) -> tuple[str, int] | None:
        offsets = self.offsets
        for module in reversed(self.modules):
            if line > (before := offsets[self.path_of(module)]):
                return module, line - before
        return None

    def place(self, line: int) -> str:
        if found := self._in_module(line):
            return f"{found[0]}, line {found[1]}"
        if self.places and 0 < line <= len(self.places):
            return self.places[line - 1]
        return f"{self.name}, line {line}"

    def code(self, line: int) -> str:
        lines = "\n".join([self.source, *self.modules.values()]).split("\n")
        return lines[line - 1].strip() if 0 < line <= len(lines) else ""


def _declared_encoding(data: bytes) -> str | None:
    """The encoding in a `# coding:` line, unless the file was saved in another one after all."""
    with suppress(SyntaxError, UnicodeError, LookupError):
        encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        data.decode(encoding)
        return encoding
    return None
