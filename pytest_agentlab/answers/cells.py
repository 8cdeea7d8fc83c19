"""Reading a notebook's cells, and the Python in them. nbformat is too slow to import for this."""

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from pytest_agentlab.basics.errors import InputError

STAMP = "agentlab"  # the key, in a notebook's own metadata, of its code's digest as handed out
PROSE = "agentlab_text"  # the same, for its other cells
_PYTHON = re.compile(r"^(def|async def|class|import|from) \w", re.MULTILINE)
_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*[ \t]*%%(\w+).*")
_RUN_THEIR_BODY = ("time", "timeit", "capture", "prun")
_AUTOMAGIC = re.compile(r"\s*(ls|pwd|(pip|conda|uv|cd|ls|cat|run|matplotlib) +[-\w.~/].*)\s*")
_TIMED = re.compile(r"([ \t]*(?:[\w.,]+(?: [\w.,]+)* *= *)?)%time +")
_MAGIC = re.compile(
    r"([ \t]*)(?:(?:[\w.,]+(?: [\w.,]+)* *= *)?[%!](?:\\\n|.)*|\?.*|[\w.*]+\?\??[ \t]*$)", re.M
)
TOKEN = re.compile(
    r"""(?P<long>"{3}|'{3})(?:\\.|.)*?(?:(?P=long)|\Z)"""
    r"""|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|#[^\n]*|\\\n|[][(){}\n]""",
    re.DOTALL,
)


@dataclass(frozen=True)
class Cell:
    label: str  # "cell 4"
    source: str
    kind: str = "code"


@dataclass(frozen=True)
class Notebook:
    cells: list[Cell]
    untouched: bool  # True only if its code is certainly as handed out
    annotated: bool  # whether its Markdown may have been changed


def is_notebook(path: str, text: str) -> bool:
    """Whether `text` is meant as a notebook, even a damaged one. Python under any name is not."""
    meant = (
        text.lstrip().startswith("{") or '"cell_type"' in text or path.lower().endswith(".ipynb")
    )
    return meant and not _PYTHON.search(text)


def read_notebook(name: str, text: str) -> Notebook:
    try:
        data = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise InputError(f"{name} is not a readable notebook: {_damage(text, error)}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{name} is not a readable notebook: its JSON is invalid") from None
    try:
        sheets = data.get("worksheets") or [data]  # format 3 kept its cells one level down
        found = [cell for sheet in sheets for cell in sheet["cells"]]
        cells = [_cell(number, cell) for number, cell in enumerate(found, 1)]
    except (AttributeError, LookupError, TypeError):
        raise InputError(f"{name} is JSON, but not a notebook with a list of cells") from None
    metadata = data.get("metadata")
    stamps = metadata if isinstance(metadata, dict) else {}
    return Notebook(
        cells,
        untouched=stamps.get(STAMP) == digest(c.source for c in cells if c.kind == "code"),
        annotated=stamps.get(PROSE) != digest(c.source for c in cells if c.kind != "code"),
    )


def digest(code: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(filter(None, code)).encode(errors="replace")).hexdigest()[:16]


def _cell(number: int, cell: dict[str, Any]) -> Cell:
    source = "".join(cell.get("source") or cell.get("input") or "")
    return Cell(f"cell {number}", source, str(cell.get("cell_type", "code")))


def _damage(text: str, error: json.JSONDecodeError) -> str:
    if not text.strip():
        return "the file is empty"
    if re.search(r"^<{7} ", text, re.MULTILINE):
        return "its JSON holds git merge conflict markers"
    ends_early = error.msg.startswith("Unterminated") or not text[error.pos :].count("}")
    if text.lstrip().startswith("{") and ends_early and error.msg != "Extra data":
        return f"its JSON is cut off at line {error.lineno}"
    return f"its JSON is invalid at line {error.lineno} ({error.msg})"


def python_of(source: str) -> str | None:
    """A code cell without what only IPython understands, line for line. None if not Python."""
    text = re.sub(r"\r\n?", "\n", source.encode(errors="replace").decode()).lstrip("\ufeff")
    while magic := _CELL_MAGIC.match(text):
        if magic[1] not in _RUN_THEIR_BODY:
            return None
        text = "\n" * magic[0].count("\n") + text[magic.end() :]
    if _AUTOMAGIC.fullmatch(text):
        return ""
    if margin := re.match(r"(?:[ \t]*\n)*([ \t]+)\S", text):  # IPython allows an indented cell
        text = "\n".join(line.removeprefix(margin[1]) for line in text.split("\n"))
    pieces, at = [], 0
    while at < len(text):  # at the start of a logical line, the only place for a magic
        if timed := _TIMED.match(text, at):
            pieces.append(timed[1])
            at = timed.end()
        elif magic := _MAGIC.match(text, at):
            pieces.append(f"{magic[1]}pass" + "\n" * magic[0].count("\n"))
            at = magic.end()
        end = _end_of_logical_line(text, at)
        pieces.append(text[at:end])
        at = end
    return "".join(pieces)


def _end_of_logical_line(text: str, start: int) -> int:
    depth = 0
    for token in TOKEN.finditer(text, start):
        depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
        if token[0] == "\n" and depth <= 0:
            return token.end()
    return len(text)
