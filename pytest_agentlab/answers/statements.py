"""Top-level statements as pieces that can be moved: their text, and the names they bind and use."""

import ast
import builtins
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from pytest_agentlab.answers.functions import Function

Definition = Function | ast.ClassDef
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


@dataclass(eq=False)
class Statement:
    node: ast.stmt
    lines: list[str]
    places: list[str]  # what to call each line
    cell: str

    @property
    def name(self) -> str:
        """The function or class that it defines, if it is such a definition."""
        return self.node.name if isinstance(self.node, Definition) else ""

    @cached_property
    def binds(self) -> set[str]:
        return set(_bound(self.node))

    @cached_property
    def needs(self) -> set[str]:
        """The names that must exist when it runs."""
        return set(_used(self.node, deep=False))

    @cached_property
    def uses(self) -> set[str]:
        """The names in `needs`, and the global names in the bodies of its functions."""
        return set(_used(self.node, deep=True))

    def indented(self, margin: str) -> list[str]:
        inside = string_lines(self.node)
        numbered = enumerate(self.lines, first_line(self.node))
        return [line if number in inside else margin + line for number, line in numbered]


def parse(source: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(source, "<cell>")


def split(source: str, cell: str) -> list[Statement]:
    """Raises what `ast.parse` raises."""
    lines, statements = source.split("\n"), []
    for node in parse(source).body:
        numbers = range(first_line(node), (node.end_lineno or node.lineno) + 1)
        text = [lines[number - 1].encode() for number in numbers]
        # Semicolons put several statements on one line. Columns count bytes.
        text[-1] = text[-1][: node.end_col_offset]
        text[0] = text[0][node.col_offset :]
        places = [f"{cell}, line {number}" for number in numbers]
        statements.append(Statement(node, [line.decode() for line in text], places, cell))
    return statements


def first_line(node: ast.stmt) -> int:
    return min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))


def string_lines(node: ast.AST) -> set[int]:
    """The lines that begin inside a string, whose margin is part of its value."""
    strings = (each for each in ast.walk(node) if isinstance(each, ast.Constant | ast.JoinedStr))
    return {n for s in strings for n in range(s.lineno + 1, (s.end_lineno or s.lineno) + 1)}


def code_of(node: Function) -> tuple[str, ...]:
    """Equal for two functions of one name that differ only in comments, layout or docstring."""
    body = node.body if ast.get_docstring(node) is None else node.body[1:]
    return node.name, *map(ast.dump, body)


def dedented(lines: list[str], node: ast.stmt) -> list[str]:
    """The lines of a method, moved to the left edge."""
    margin = lines[node.lineno - 1][: node.col_offset]
    inside = string_lines(node)
    if isinstance(node, Definition) and ast.get_docstring(node) is not None:
        inside -= string_lines(node.body[0])
    numbers = range(first_line(node), (node.end_lineno or node.lineno) + 1)
    return [lines[n - 1] if n in inside else lines[n - 1].removeprefix(margin) for n in numbers]


def binders(statements: Iterable[Statement]) -> dict[str, list[Statement]]:
    found: dict[str, list[Statement]] = {}
    for statement in statements:
        for name in statement.binds:
            found.setdefault(name, []).append(statement)
    return found


def shapers(statements: list[Statement]) -> dict[str, list[Statement]]:
    """For each name, the statements that bind it, and those that change it if it is no import."""
    found = binders(statements)
    imported = binders(s for s in statements if isinstance(s.node, ast.Import | ast.ImportFrom))
    for statement in statements:
        for name in set(_changed(statement.node)) & found.keys() - imported.keys():
            found[name].append(statement)
    return found


def reach(names: Iterable[str], bound: dict[str, list[Statement]]) -> set[str]:
    """`names`, and all that their definitions lead to."""
    seen, waiting = set(), list(names)
    while waiting:
        if (name := waiting.pop()) not in seen:
            seen.add(name)
            waiting += [used for statement in bound.get(name, []) for used in statement.uses]
    return seen


def in_working_order(statements: list[Statement]) -> list[Statement]:
    """The same order, except that a name's first definition comes before what needs it."""
    position = {each: index for index, each in enumerate(statements)}
    bound, shaped = binders(statements), shapers(statements)
    ordered: dict[Statement, None] = {}

    def prerequisites(statement: Statement) -> list[Statement]:
        calls = not statement.name or getattr(statement.node, "decorator_list", None)
        names = (reach(statement.needs, bound) if calls else statement.needs) & bound.keys()
        found = {bound[name][0] for name in names if not hasattr(builtins, name)}
        found |= {s for name in names for s in shaped[name] if position[s] < position[statement]}
        return sorted(found - ordered.keys() - {statement}, key=position.__getitem__)

    def move_up(statement: Statement, tried: set[Statement]) -> bool:
        """Place it now, unless it depends on the very statement that needs it."""
        if statement not in ordered and statement not in tried:
            tried.add(statement)
            if all(move_up(other, tried) for other in prerequisites(statement)):
                ordered[statement] = None
        return statement in ordered

    for statement in statements:
        tried = {statement}
        for other in prerequisites(statement) if statement not in ordered else ():
            move_up(other, tried)
        ordered[statement] = None
    return list(ordered)


def _bound(node: ast.AST) -> Iterator[str]:
    if isinstance(node, Definition):
        yield node.name
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif not isinstance(node, ast.Lambda | _Comprehension):
        for child in ast.iter_child_nodes(node):
            yield from _bound(child)


def _changed(node: ast.AST) -> Iterator[str]:
    """The `name` in `name.a = 1`, `name[0] = 1`, `name.append(1)` and `setattr(name, ...)`."""
    match node:
        case (
            ast.Attribute(root, _, ast.Store())
            | ast.Subscript(root, _, ast.Store())
            | ast.Expr(ast.Call(ast.Attribute(root)))
            | ast.Call(ast.Name("setattr"), [root, *_])
        ):
            while isinstance(root, ast.Attribute | ast.Subscript):
                root = root.value
            if isinstance(root, ast.Name):
                yield root.id
        case _ if not isinstance(node, Definition):
            for child in ast.iter_child_nodes(node):
                yield from _changed(child)


def _used(node: ast.AST, *, deep: bool) -> Iterator[str]:
    outer: list[ast.AST] = list(ast.iter_child_nodes(node))
    inner: list[ast.AST] = []  # in a scope of its own, where `local` are not globals
    local: set[str] = set()
    match node:
        case ast.Name(name, ast.Load() | ast.Del()) | ast.AugAssign(ast.Name(name)):
            yield name
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
            body: list[ast.AST] = [*node.body] if isinstance(node.body, list) else [node.body]
            outer = list(set(outer) - set(body))
            if deep:
                inner = body
                local = {arg.arg for arg in ast.walk(node.args) if isinstance(arg, ast.arg)}
                local |= {name for each in body for name in _bound(each)}
                local -= {n for each in body if isinstance(each, ast.Global) for n in each.names}
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            inner, outer = outer, [node.generators[0].iter]
            local = {name for each in node.generators for name in _bound(each.target)}
    for child in outer:
        yield from _used(child, deep=deep)
    for child in inner:
        yield from (name for name in _used(child, deep=deep) if name not in local)
