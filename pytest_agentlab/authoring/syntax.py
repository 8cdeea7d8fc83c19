"""Small questions about Python source that stubs, overlays and mutants all ask."""

import ast
from collections.abc import Iterator
from pathlib import Path

from pytest_agentlab.answers.functions import Function
from pytest_agentlab.basics.errors import InputError

Definition = Function | ast.ClassDef


def parse(source: str, path: Path) -> ast.Module:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError) as error:
        line, reason = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
        raise InputError(f"{path}, line {line}: {reason}") from None


def parents(tree: ast.AST) -> dict[ast.AST, ast.AST]:
    return {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}


def last_line(statement: ast.stmt) -> int:
    return statement.end_lineno or statement.lineno


def blocks(node: ast.AST) -> Iterator[list[ast.stmt]]:
    """The lists of statements that `node` holds itself: a body, an `else`, a `finally`."""
    for _, value in ast.iter_fields(node):
        if isinstance(value, list) and value and isinstance(value[0], ast.stmt):
            yield value


def walk_running(node: ast.AST) -> Iterator[ast.AST]:
    """Like `ast.walk`, without the bodies of functions, which run only when called."""
    yield node
    later = node.body if isinstance(node, Function | ast.Lambda) else []
    for child in ast.iter_child_nodes(node):
        if child not in (later if isinstance(later, list) else [later]):
            yield from walk_running(child)


def defines(statement: ast.stmt) -> set[str]:
    if isinstance(statement, Definition):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).partition(".")[0] for alias in statement.names}
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        names = [node for target in targets for node in ast.walk(target)]
        return {n.id for n in names if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return set()


def is_filler(statement: ast.stmt) -> bool:
    """A docstring, `...` or `pass`."""
    return isinstance(statement, ast.Pass) or (
        isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    )


def enums(tree: ast.Module) -> dict[str, list[str]]:
    """The members of each Enum that the module defines."""
    return {
        node.name: [name for s in node.body if isinstance(s, ast.Assign) for name in defines(s)]
        for node in tree.body
        if isinstance(node, ast.ClassDef) and any("Enum" in ast.unparse(b) for b in node.bases)
    }
