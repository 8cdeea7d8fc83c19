"""A solution's marked parts, and the stub that is left when they are taken out."""

import ast
import difflib
import io
import re
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pytest_agentlab.answers.functions import Function
from pytest_agentlab.answers.statements import first_line
from pytest_agentlab.authoring.syntax import (
    Definition,
    blocks,
    last_line,
    parse,
    walk_running,
)
from pytest_agentlab.basics.encodings import read_text
from pytest_agentlab.basics.errors import InputError

_MARKER = re.compile(r"\s*#+ *(BEGIN|END) SOLUTION *(?:#*|: *(.+?))\s*")
_LOOKALIKES = [
    words
    for edge in ("begin", "start", "end")
    for words in (f"{edge} solution", f"solution {edge}", f"{edge} of solution")
]
_TODO = "replace the next line with your code."


@dataclass(frozen=True)
class Part:
    """The whole statements between a pair of markers."""

    begin: int  # the markers' line numbers
    end: int
    todo: str
    statements: list[ast.stmt]
    parent: ast.AST
    scope: tuple[Definition, ...]  # the classes and functions around it, outermost first

    @property
    def function(self) -> Function | None:
        return next((node for node in self.scope[::-1] if isinstance(node, Function)), None)

    def walk(self) -> Iterator[ast.AST]:
        for statement in self.statements:
            yield from walk_running(statement)


@dataclass(frozen=True)
class Solution:
    path: Path
    source: str
    tree: ast.Module
    parts: list[Part]

    @classmethod
    def read(cls, path: Path) -> "Solution":
        if not path.is_file():
            raise InputError(f"{path} is missing; a lab's stub and audit come from its solution")
        return cls.parse(path, read_text(path))

    @classmethod
    def parse(cls, path: Path, source: str) -> "Solution":
        tree = parse(source, path)
        parts = [_part(path, tree, *pair) for pair in _marker_pairs(path, source)]
        if not any(part.function for part in parts):
            raise InputError(
                f"{path}: no function has a part between `# BEGIN SOLUTION` and "
                "`# END SOLUTION`, so the stub would give the answer away"
            )
        return cls(path, source, tree, parts)

    def filled(self, fillings: dict[int, list[str]]) -> str:
        """The source with other lines in place of the parts that begin on the given lines."""
        lines = self.source.split("\n")
        for part in reversed(self.parts):
            if (new := fillings.get(part.begin)) is None:
                continue
            indent = lines[part.statements[0].lineno - 1][: part.statements[0].col_offset]
            new = [indent + line for line in new]
            before, after = lines[: part.begin - 1], lines[part.end :]
            lines = before + new + after if new else _close_gap(before, after)
        return "\n".join(lines).strip("\n") + "\n"

    def unmarked(self) -> str:
        """The solution as a learner might have written it, without the markers."""
        lines = self.source.split("\n")
        for number in sorted(
            (n for part in self.parts for n in (part.begin, part.end)), reverse=True
        ):
            before, after = lines[: number - 1], lines[number:]
            spaced = before[-1:] == [""] and after[:1] == [""]
            lines = _close_gap(before, after) if spaced else before + after
        return "\n".join(lines).strip("\n") + "\n"

    def stub(self) -> str:
        stub = self.filled({part.begin: self._todo(part) for part in self.parts})
        try:
            compile(stub, self.path.name, "exec", dont_inherit=True)
        except SyntaxError as error:
            raise InputError(
                f"{self.path}: without its marked parts this is not Python ({error.msg})"
            ) from None
        return stub

    def _todo(self, part: Part) -> list[str]:
        if part.function:
            filling = [f"# TODO: {part.todo or _TODO}", "raise NotImplementedError"]
            yields = any(isinstance(node, ast.Yield) for node in part.walk())
            if yields and isinstance(part.function, ast.AsyncFunctionDef):
                filling.append("yield  # makes this a generator; remove it with the line above")
            return filling
        marked = {id(statement) for other in self.parts for statement in other.statements}
        block = next(block for block in blocks(part.parent) if part.statements[0] in block)
        emptied = all(id(statement) in marked for statement in block)
        return ["pass"] if emptied and block[0] is part.statements[0] else []


def _marker_pairs(path: Path, source: str) -> Iterator[tuple[int, int, str]]:
    tokens = tokenize.generate_tokens(io.StringIO(source).readline)
    comments = {token.start[0]: token.string for token in tokens if token.type == tokenize.COMMENT}
    opened: tuple[int, str] | None = None
    for number, line in enumerate(source.split("\n"), 1):
        marker, where = _MARKER.fullmatch(line), f"{path}, line {number}"
        if marker and number not in comments:
            raise InputError(f"{where}: this solution marker is inside a string")
        if not marker:
            if _looks_like_marker(comments.get(number, "")):
                raise InputError(
                    f"{where}: `{comments[number]}` looks like a solution marker; write "
                    "`# BEGIN SOLUTION` or `# END SOLUTION` on a line of its own"
                )
        elif marker[1] == "BEGIN":
            if opened:
                break
            opened = number, marker[2] or ""
        elif opened:
            yield opened[0], number, opened[1]
            opened = None
        else:
            raise InputError(f"{where}: `# END SOLUTION` has no `# BEGIN SOLUTION` before it")
    if opened:
        raise InputError(
            f"{path}, line {opened[0]}: `# BEGIN SOLUTION` is not closed by `# END SOLUTION`"
        )


def _looks_like_marker(comment: str) -> bool:
    """A misspelt pair of markers would otherwise hand out what stands between them."""
    words = " ".join(re.findall("[a-z]+", comment.partition(":")[0].lower()))
    return bool(
        re.search(r"(BEGIN|END)\W*SOLUTION|#\W*SOLUTION\b", comment)
        or difflib.get_close_matches(words, _LOOKALIKES, cutoff=0.85)
    )


def _part(path: Path, tree: ast.Module, begin: int, end: int, todo: str) -> Part:
    def inside(node: ast.AST, scope: tuple[Definition, ...]) -> Iterator[Part]:
        scope = (*scope, node) if isinstance(node, Definition) else scope
        for block in blocks(node):
            if found := [statement for statement in block if begin < first_line(statement) < end]:
                yield Part(begin, end, todo, found, node, scope)
        for child in ast.iter_child_nodes(node):
            if not (isinstance(child, ast.stmt) and begin < first_line(child)):
                yield from inside(child, scope)

    found = list(inside(tree, ()))
    if len(found) != 1 or last_line(found[0].statements[-1]) > end:
        raise InputError(
            f"{path}, line {begin}: the markers here and on line {end} must enclose "
            "one or more whole statements of one block"
        )
    return found[0]


def _close_gap(before: list[str], after: list[str]) -> list[str]:
    """Join the lines around a part that is left out, spaced as a formatter would."""
    head, tail = "\n".join(before).rstrip(), "\n".join(after).lstrip("\n")
    above, below = head.split("\n"), tail.split("\n")
    gap = max(len(before) - len(above), len(after) - len(below))
    code = next((line for line in below if not line.startswith("#")), "")
    if above[-1].endswith(":"):
        gap = 0
    elif above[-1].startswith(("import ", "from ")):
        gap = 2 if code.startswith(("def ", "async def ", "class ", "@")) else min(gap, 1)
    return [*above, *[""] * gap, *below]
