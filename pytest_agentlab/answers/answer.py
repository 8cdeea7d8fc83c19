"""An answer: the text of the code being graded, wherever it came from."""

import hashlib
import io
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

    def place(self, line: int) -> str:
        if self.places and 0 < line <= len(self.places):
            return self.places[line - 1]
        return f"{self.name}, line {line}"

    def code(self, line: int) -> str:
        lines = self.source.split("\n")
        return lines[line - 1].strip() if 0 < line <= len(lines) else ""


def _declared_encoding(data: bytes) -> str | None:
    """The encoding in a `# coding:` line, unless the file was saved in another one after all."""
    with suppress(SyntaxError, UnicodeError, LookupError):
        encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        data.decode(encoding)
        return encoding
    return None
