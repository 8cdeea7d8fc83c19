"""An answer: the text of the code being graded, wherever it came from."""

import hashlib
from dataclasses import dataclass, field

from pytest_agentlab.basics.text import decode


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
        return cls(path, decode(data), hashlib.sha256(data).hexdigest())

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
