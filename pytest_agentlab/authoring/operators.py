"""The small slips that a mutant is made of, each as an edit of the source's text.

Editing text keeps a survivor's diff to the line that changed. Prose is left alone: the wording of
a message is seldom a rule.
"""

import ast
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, NamedTuple

from pytest_agentlab.answers.functions import Function
from pytest_agentlab.authoring.syntax import defines, enums, is_filler, parents

_SWAPS: dict[type, tuple[str, str]] = {
    ast.Lt: ("<", "<="),
    ast.LtE: ("<=", "<"),
    ast.Gt: (">", ">="),
    ast.GtE: (">=", ">"),
    ast.Eq: ("==", "!="),
    ast.NotEq: ("!=", "=="),
    ast.Is: ("is", "is not"),
    ast.IsNot: ("is not", "is"),
    ast.In: ("in", "not in"),
    ast.NotIn: ("not in", "in"),
    ast.Add: ("+", "-"),
    ast.Sub: ("-", "+"),
    ast.Mult: ("*", "/"),
    ast.Div: ("/", "*"),
    ast.FloorDiv: ("//", "*"),
    ast.Mod: ("%", "//"),
    ast.Pow: ("**", "*"),
    ast.BitOr: ("|", "&"),
    ast.BitAnd: ("&", "|"),
}
_ORDERINGS = ast.Lt | ast.LtE | ast.Gt | ast.GtE
_UNWRAPPED = {"min", "max", "abs", "sorted", "reversed"}
_TIDYING = {"lower", "upper", "casefold", "strip", "lstrip", "rstrip", "copy"}
_OPPOSITES = {"any": "all", "all": "any"}
_TALK = re.compile(r"print|warnings\.warn|_?(logging|logger|log)\.(debug|info|warning|error)")
_UNMUTATED = {"annotation", "returns", "decorator_list", "bases", "exc", "cause", "pattern"}

_CLASS = re.compile(r"(?<!\\)\[\^?((?:\\.|[^\]\\\n])+)\]")
_CLASS_ITEM = re.compile(r"(?:\\u\w{4}|\\x\w\w|\\.|.)(?:-(?:\\u\w{4}|\\x\w\w|\\.|.))?")
_COUNT = re.compile(r"(?<=[{,])\d+(?=,?\d*\})")
_LOOK_AROUND_OR_BOUNDARY = r"\(\?<?[=!][^()]*\)|\\b"
_FIRST_ALTERNATIVE = r"(?<=[(:])\w+\|"
_LATER_ALTERNATIVE = r"\|\w+(?=[|)])"


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Editor:
    """Finds the text of a node in the source, and makes the edit that replaces it."""

    def __init__(self, source: str, tree: ast.Module) -> None:
        self.source, self.lines = source, source.split("\n")
        self.starts = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self.parents = parents(tree)

    def span(self, node: Any) -> tuple[int, int]:
        def offset(line: int, column: int) -> int:
            # The parser counts columns in UTF-8 bytes, not in characters.
            return self.starts[line - 1] + len(self.lines[line - 1].encode()[:column].decode())

        return offset(node.lineno, node.col_offset), offset(node.end_lineno, node.end_col_offset)

    def text(self, node: ast.AST) -> str:
        return self.source[slice(*self.span(node))]

    def put(self, node: ast.AST, text: str) -> Edit:
        return Edit(*self.span(node), text)

    def is_test(self, node: ast.AST) -> bool:
        """True of the condition of an `if`, and of an operand of `and` or `or`."""
        parent = self.parents[node]
        return isinstance(parent, ast.BoolOp) or (
            isinstance(parent, ast.If | ast.IfExp) and parent.test is node
        )


class Operators(Editor):
    def __init__(self, source: str, tree: ast.Module) -> None:
        super().__init__(source, tree)
        self.enums = enums(tree)

    def edits(self, node: ast.AST) -> Iterator[Edit]:
        """Every edit of `node` and of what it holds. Some may not be Python."""
        if isinstance(node, ast.stmt) and (is_filler(node) or only_talks(node)):
            return
        if isinstance(node, ast.Constant | ast.JoinedStr):
            yield from self._literal(node)
            return
        for operator in (self._delete, self._condition, self._swap, self._drop, self._call):
            yield from operator(node)
        for field, value in ast.iter_fields(node):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST) and field not in _UNMUTATED:
                    yield from self.edits(child)

    def _delete(self, node: ast.AST) -> Iterator[Edit]:
        parent = self.parents.get(node)
        if isinstance(parent, ast.If) and parent.body == [node] and not parent.orelse:
            return  # Forcing the condition to False makes the same mutant.
        kinds = ast.Expr | ast.AugAssign | ast.Raise | ast.Break | ast.Continue | ast.Delete
        if (
            isinstance(node, kinds)
            or (isinstance(node, ast.Return) and not isinstance(parent, Function))
            or (isinstance(node, ast.Assign) and self._changes_state(node))
        ):
            yield self.put(node, "pass")

    def _changes_state(self, node: ast.Assign) -> bool:
        """False for a name's first assignment, whose loss is only ever a NameError."""
        scope: ast.AST | None = node
        while scope and not isinstance(scope, Function):
            scope = self.parents.get(scope)
        earlier = {
            other.arg if isinstance(other, ast.arg) else other.id
            for other in (ast.walk(scope) if scope else [])
            if isinstance(other, ast.arg | ast.Name) and other.lineno < node.lineno
        }
        return defines(node) <= earlier

    def _condition(self, node: ast.AST) -> Iterator[Edit]:
        if isinstance(node, ast.If | ast.IfExp):
            # Dropping each operand of an `and` in turn is a finer test than forcing it to True.
            joint = type(node.test.op) if isinstance(node.test, ast.BoolOp) else None
            if isinstance(node, ast.If) and all(map(only_talks, node.body + node.orelse)):
                return
            if joint is not ast.And:
                yield self.put(node.test, "True")
            if joint is not ast.Or:
                yield self.put(node.test, "False")
        elif isinstance(node, ast.comprehension):
            yield from (self.put(test, "True") for test in node.ifs)
        elif isinstance(node, ast.BoolOp):
            yield from (self.put(v, str(isinstance(node.op, ast.And))) for v in node.values)
        elif isinstance(node, ast.UnaryOp) and not self.is_test(node):
            # A test is forced to True and to False above, which covers negating it.
            yield self.put(node, re.sub(r"^(not\s*|[-+~])", "", self.text(node)))
        elif isinstance(node, ast.ExceptHandler) and isinstance(
            node.type, ast.Name | ast.Attribute
        ):
            yield self.put(node.type, "()")

    def _swap(self, node: ast.AST) -> Iterator[Edit]:
        places: list[tuple[ast.AST, ast.AST, ast.AST]] = []
        if isinstance(node, ast.Compare):
            pairs = zip([node.left, *node.comparators], node.ops, node.comparators, strict=False)
            places = [p for p in pairs if isinstance(p[1], _ORDERINGS) or not self.is_test(node)]
        elif isinstance(node, ast.BinOp):
            places = [(node.left, node.op, node.right)]
        elif isinstance(node, ast.AugAssign):
            places = [(node.target, node.op, node.value)]
        elif isinstance(node, ast.Attribute):
            members = self.enums.get(getattr(node.value, "id", ""), [])
            if node.attr in members and not isinstance(self.parents[node], ast.Tuple | ast.Set):
                other = members[members.index(node.attr) - 1]
                yield self.put(node, f"{self.text(node.value)}.{other}")
        for left, operator, right in places:
            joins = not isinstance(node, ast.Compare) and (
                _is_sequence(left) or _is_sequence(right)
            )
            if type(operator) in _SWAPS and not joins:
                start, end = self.span(left)[1], self.span(right)[0]
                yield Edit(start, end, self.source[start:end].replace(*_SWAPS[type(operator)], 1))

    def _drop(self, node: ast.AST) -> Iterator[Edit]:
        items: list[tuple[ast.AST, ast.AST]] = []
        if isinstance(node, ast.List | ast.Set | ast.Tuple) and len(node.elts) > 1:
            unpacked = isinstance(getattr(node, "ctx", None), ast.Store) or (
                isinstance(node, ast.Tuple) and self.source[self.span(node)[0]] != "("
            )
            row = isinstance(node, ast.Tuple) and len({type(item) for item in node.elts}) > 1
            items = [] if unpacked or row else [(item, item) for item in node.elts]
        elif isinstance(node, ast.Dict):
            items = [(key, value) for key, value in zip(node.keys, node.values, strict=True) if key]
        elif isinstance(node, ast.Call):
            items = [(k, k) for k in node.keywords if not isinstance(k.value, ast.Constant)]
            words = all(_is_text(item) or isinstance(item, ast.Starred) for item in node.args)
            if isinstance(node.func, ast.Name) and len(node.args) > 1 and words:
                items += [(item, item) for item in node.args]
        if isinstance(node, ast.Tuple) and len(items) == 2:
            yield from (self.put(node, f"({self.text(item)},)") for item in node.elts)
            return
        for first, last in items:
            end = self.span(last)[1]
            rest = self.source[end:]
            end += len(rest) - len(rest.removeprefix(",").lstrip(" "))
            yield Edit(self.span(first)[0], end, "")

    def _call(self, node: ast.AST) -> Iterator[Edit]:
        if not isinstance(node, ast.Call):
            return
        name = getattr(node.func, "id", "")
        if name in _OPPOSITES:
            yield self.put(node.func, _OPPOSITES[name])
        elif name in _UNWRAPPED:
            for argument in node.args:
                bare = isinstance(argument, ast.Name | ast.Attribute | ast.Call | ast.Constant)
                text = self.text(argument)
                yield self.put(node, text if bare else f"({text})")
        elif isinstance(node.func, ast.Attribute) and node.func.attr in _TIDYING and not node.args:
            yield Edit(self.span(node.func)[1] - len(node.func.attr) - 1, self.span(node)[1], "")

    def _literal(self, node: ast.Constant | ast.JoinedStr) -> Iterator[Edit]:
        value, parent = getattr(node, "value", None), self.parents[node]
        called = ast.unparse(parent.func) if isinstance(parent, ast.Call) else ""
        if isinstance(value, bool):
            yield self.put(node, str(not value))
        elif isinstance(value, int | float):
            for near in (value - 1, value + 1) if value % 1 == 0 else (value * 0.9, value * 1.1):
                yield self.put(node, str(round(near, 12)))
        elif re.match("[fF]?[rR]", self.text(node)) or (
            isinstance(parent, ast.Call) and called.startswith("re.") and parent.args[0] is node
        ):
            start = self.span(node)[0]
            for edit in _regex_edits(self.text(node)):
                yield Edit(start + edit.start, start + edit.end, edit.text)
        elif isinstance(value, str) and value.strip():
            start = self.span(node)[0]
            droppable = any(edit.start <= start < edit.end for edit in self._drop(parent))
            if not droppable and (" " not in value or isinstance(parent, ast.Compare)):
                yield self.put(node, re.sub("([\"'])([^\"'])", r"\1XX\2", self.text(node), count=1))


def _regex_edits(text: str) -> Iterator[Edit]:
    for found in _COUNT.finditer(text):
        yield from (Edit(*found.span(), str(int(found[0]) + step)) for step in (-1, 1))
    for pattern in (_LOOK_AROUND_OR_BOUNDARY, _FIRST_ALTERNATIVE, _LATER_ALTERNATIVE):
        yield from (Edit(*found.span(), "") for found in re.finditer(pattern, text))
    for found in _CLASS.finditer(text):
        items = list(_CLASS_ITEM.finditer(text, *found.span(1)))
        if len(items) > 1:
            yield from (Edit(*item.span(), "") for item in items)


def _is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str | bytes)


def _is_sequence(node: ast.AST) -> bool:
    return _is_text(node) or isinstance(node, ast.JoinedStr | ast.List | ast.Tuple)


def only_talks(statement: ast.stmt) -> bool:
    """True of a call that only prints, warns or logs."""
    call = statement.value if isinstance(statement, ast.Expr) else None
    return isinstance(call, ast.Call) and bool(_TALK.fullmatch(ast.unparse(call.func)))
