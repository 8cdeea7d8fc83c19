"""A solution's marked parts, and the stub that is left when they are taken out."""

import ast
import difflib
import io
import re
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pytest_agentlab.grading.course import InputError
from pytest_agentlab.grading.text import decode

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef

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
        return cls.parse(path, decode(path.read_bytes()))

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

    def stub(self) -> str:
        lines = self.source.split("\n")
        for part in reversed(self.parts):
            indent = lines[part.statements[0].lineno - 1][: part.statements[0].col_offset]
            filling = [indent + line for line in self._filling(part)]
            before, after = lines[: part.begin - 1], lines[part.end :]
            lines = before + filling + after if filling else _close_gap(before, after)
        stub = "\n".join(lines).strip("\n") + "\n"
        try:
            compile(stub, self.path.name, "exec", dont_inherit=True)
        except SyntaxError as error:
            raise InputError(
                f"{self.path}: without its marked parts this is not Python ({error.msg})"
            ) from None
        return stub

    def _filling(self, part: Part) -> list[str]:
        if part.function:
            filling = [f"# TODO: {part.todo or _TODO}", "raise NotImplementedError"]
            if isinstance(part.function, ast.AsyncFunctionDef) and _yields(part.statements):
                filling.append("yield  # makes this a generator; remove it with the line above")
            return filling
        marked = {id(statement) for other in self.parts for statement in other.statements}
        block = next(block for block in _blocks(part.parent) if part.statements[0] in block)
        emptied = all(id(statement) in marked for statement in block)
        return ["pass"] if emptied and block[0] is part.statements[0] else []


def parse(source: str, path: Path) -> ast.Module:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError) as error:
        line, reason = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
        raise InputError(f"{path}, line {line}: {reason}") from None


def first_line(statement: ast.stmt) -> int:
    decorators: list[ast.expr] = getattr(statement, "decorator_list", [])
    return min(node.lineno for node in (statement, *decorators))


def last_line(statement: ast.stmt) -> int:
    return statement.end_lineno or statement.lineno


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


def _blocks(node: ast.AST) -> Iterator[list[ast.stmt]]:
    for _, value in ast.iter_fields(node):
        if isinstance(value, list) and value and isinstance(value[0], ast.stmt):
            yield value


def _part(path: Path, tree: ast.Module, begin: int, end: int, todo: str) -> Part:
    def inside(node: ast.AST, scope: tuple[Definition, ...]) -> Iterator[Part]:
        scope = (*scope, node) if isinstance(node, Definition) else scope
        for block in _blocks(node):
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


def _yields(nodes: list[ast.stmt]) -> bool:
    def search(node: ast.AST) -> bool:
        if isinstance(node, Definition | ast.Lambda):
            return False
        return isinstance(node, ast.Yield) or any(map(search, ast.iter_child_nodes(node)))

    return any(map(search, nodes))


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
