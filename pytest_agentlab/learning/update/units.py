"""Code cut into the pieces that an update compares: statements, and the parts of a definition."""

import ast
from dataclasses import dataclass
from functools import cached_property

from pytest_agentlab.answers.cells import python_of
from pytest_agentlab.answers.statements import Definition, Statement, first_line, parse


@dataclass(frozen=True)
class Span:
    """Lines of one cell, counted from 0, without `end`. A file is a single cell."""

    cell: int
    start: int
    end: int
    lines: tuple[str, ...]

    @property
    def text(self) -> list[str]:
        """What is compared. Editors differ on white space at the end of a line."""
        return "\n".join(line.rstrip() for line in self.lines).strip("\n").splitlines()


@dataclass(eq=False)
class Unit:
    """A statement at the top of a cell or in a class."""

    node: ast.stmt
    cell: int
    source: list[str]  # all the lines of its cell

    @cached_property
    def statement(self) -> Statement:
        return Statement(self.node, [], [], "")

    @cached_property
    def key(self) -> str:
        """What it is known by from one release to the next."""
        if isinstance(self.node, Definition):
            return self.node.name
        if isinstance(self.node, ast.Assign | ast.AnnAssign) and self.statement.binds:
            return ", ".join(sorted(self.statement.binds))
        if _is_docstring(self.node):
            return "the docstring"
        return ast.unparse(self.node).partition("\n")[0]

    @property
    def margin(self) -> str:
        line = self.source[self.node.lineno - 1]
        return line[: len(line) - len(line.lstrip())]

    @property
    def whole(self) -> Span:
        return self._span(self.comment.start, self.code.end)

    @property
    def code(self) -> Span:
        return self._span(first_line(self.node) - 1, self.node.end_lineno or 0)

    @property
    def comment(self) -> Span:
        """The comment lines right above it, except for one that opens the cell."""
        start = end = self.code.start
        while start > 1 and self.source[start - 1].startswith(f"{self.margin}#"):
            start -= 1
        return self._span(start, end)

    @property
    def is_block(self) -> bool:
        """Whether it is a definition with its body on lines of its own."""
        if not isinstance(self.node, Definition):
            return False
        first = self.node.body[0]
        return not self.source[first.lineno - 1].encode()[: first.col_offset].strip()

    @property
    def head(self) -> Span:
        """Of a block: its decorators and its signature."""
        end = self.members[0].code.start
        while self.source[end - 1].strip()[:1] in ("", "#"):
            end -= 1
        return self._span(self.code.start, end)

    @property
    def docstring(self) -> Span:
        first = self.members[0]
        return self._span(self.head.end, first.code.end if _is_docstring(first.node) else 0)

    @property
    def body(self) -> Span:
        return self._span(self.docstring.end, self.code.end)

    @cached_property
    def members(self) -> list["Unit"]:
        body = self.node.body if isinstance(self.node, Definition) else []
        return [Unit(node, self.cell, self.source) for node in body]

    @property
    def inner_margin(self) -> str:
        return self.members[0].margin if self.is_block else self.margin

    def _span(self, start: int, end: int) -> Span:
        end = max(start, end)
        return Span(self.cell, start, end, tuple(self.source[start:end]))


def units_in(cell: int, source: str) -> list[Unit] | None:
    """None if Python cannot read the cell."""
    lines = source.split("\n")
    for code in (source, python_of(source) or ""):  # the second is without IPython's magics
        try:
            return [Unit(node, cell, lines) for node in parse(code).body]
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
    return None


def _is_docstring(node: ast.stmt) -> bool:
    match node:
        case ast.Expr(ast.Constant(str())):
            return True
    return False
