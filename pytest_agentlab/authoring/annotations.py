"""The type of an expression in a solution, as far as its annotations and syntax show it.

A type is the syntax tree of an annotation. None stands for a type that is not known.
"""

import ast

from pytest_agentlab.answers.functions import Function
from pytest_agentlab.authoring.syntax import parents

Type = ast.expr | None
_LISTS = {"list", "Sequence", "tuple"}
_AWAITABLES = {"Awaitable", "Coroutine"}


def names(kind: Type) -> set[str]:
    """The outer names of a type: `list[str] | None` has "list" and "None"."""
    match kind:
        case ast.BinOp(left, ast.BitOr(), right):
            return names(left) | names(right)
        case ast.Subscript(ast.Name("Optional"), inner):
            return names(inner) | {"None"}
        case ast.Subscript(outer):
            return names(outer)
        case ast.Name(name) | ast.Attribute(attr=name):
            return {name}
        case ast.Constant(value):
            return {str(value)}
    return set()


def is_list(kind: Type) -> bool:
    """True of a sequence that may have any length, so not of `tuple[int, str]`."""
    if kind is None or len(names(kind)) != 1 or not names(kind) <= _LISTS:
        return False
    return names(kind) != {"tuple"} or ast.unparse(kind).endswith("...]")


def item_type(kind: Type) -> Type:
    return _arguments(kind)[0] if isinstance(kind, ast.Subscript) and is_list(kind) else None


class Types:
    def __init__(self, tree: ast.Module) -> None:
        self._tree, self._parents = tree, parents(tree)
        self._classes = {node.name: node for node in tree.body if isinstance(node, ast.ClassDef)}
        self._resolving: set[ast.AST] = set()

    def of(self, node: ast.AST) -> Type:
        match node:
            case ast.Name():
                return self._variable(node)
            case ast.Attribute():
                field = self.field(node)
                return field.annotation if field else None
            case ast.Await(value) | ast.NamedExpr(value=value):
                return self.of(value)
            case ast.Call(ast.Name("str" | "int" | "float") as kind):
                return kind
            case ast.Call(ast.Attribute(attr="fetchall" | "readlines" | "splitlines")):
                return ast.Name("list")
            case ast.Call(function):
                return self._result(function)
        return None

    def field(self, node: ast.Attribute) -> ast.AnnAssign | None:
        """Where one of the solution's classes declares this attribute."""
        for name in sorted(names(self.of(node.value)) & self._classes.keys()):
            for member in ast.walk(self._classes[name]):
                if isinstance(member, ast.AnnAssign):
                    in_body = self._parents[member] is self._classes[name]
                    if ast.unparse(member.target) == (
                        node.attr if in_body else f"self.{node.attr}"
                    ):
                        return member
        return None

    def _result(self, function: ast.expr) -> Type:
        """What a call returns, after any `await`."""
        kind = self.of(function)
        if isinstance(kind, ast.BinOp):
            kind = kind.left  # This is `Callable[...] | None`.
        if isinstance(kind, ast.Name):
            kind = self._alias(kind.id)
        if not isinstance(kind, ast.Subscript) or names(kind) != {"Callable"}:
            return None
        result = _arguments(kind)[-1]
        if isinstance(result, ast.Subscript) and names(result) <= _AWAITABLES:
            return _arguments(result)[-1]
        return result

    def _alias(self, name: str) -> Type:
        aliases = (s for s in self._tree.body if isinstance(s, ast.Assign))
        return next((s.value for s in aliases if ast.unparse(s.targets[0]) == name), None)

    def _variable(self, name: ast.Name) -> Type:
        """Look in each scope around the name, from the inside out."""
        if name in self._resolving:  # As in `node = node.next`.
            return None
        self._resolving.add(name)
        scope: ast.AST | None = name
        kind = None
        while kind is None and scope and (scope := self._parents.get(scope)):
            kind = self._declared(name.id, scope)
        self._resolving.remove(name)
        return kind

    def _declared(self, name: str, scope: ast.AST) -> Type:
        if isinstance(scope, ast.ClassDef):
            return ast.Name(scope.name) if name == "self" else None
        if isinstance(scope, ast.Module):
            nodes: list[ast.AST] = list(scope.body)
        elif isinstance(scope, Function):
            nodes = list(ast.walk(scope))
        else:
            return None
        for node in nodes:
            match node:
                case ast.arg(found, kind) | ast.AnnAssign(ast.Name(found), kind) if found == name:
                    return kind
                case ast.FunctionDef(found) | ast.AsyncFunctionDef(found) if found == name:
                    return ast.Subscript(ast.Name("Callable"), node.returns or ast.Name("Any"))
                case ast.ExceptHandler(name=found) if found == name:
                    return ast.Name("Exception")
                case ast.Assign([ast.Name(found)], value) if found == name:
                    return self.of(value)
                case ast.For(ast.Name(found), items) | ast.comprehension(ast.Name(found), items):
                    if found == name:
                        return item_type(self.of(items))
        return None


def _arguments(kind: ast.Subscript) -> list[ast.expr]:
    return kind.slice.elts if isinstance(kind.slice, ast.Tuple) else [kind.slice]
