"""What learners add to a right answer, each as an edit of the source's text.

An addition does no harm on tame inputs, so it survives checks that never try an edge. Each one
that survives costs an instructor some work. So it is made only where the types show that it can
matter, and only once for each value in a marked part.
"""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from pytest_agentlab.authoring.annotations import Type, Types, is_list, item_type, names
from pytest_agentlab.authoring.operators import Edit, Editor, only_talks
from pytest_agentlab.authoring.stubs import Part
from pytest_agentlab.authoring.syntax import blocks

# The long text and the long list of `pytest_agentlab.strategies` must be longer than these.
KEPT_CHARACTERS = 10_000
KEPT_ITEMS = 100

_NARROWER = {
    "BaseException": "Exception",
    "Exception": "(OSError, RuntimeError, ValueError)",
    "OSError": "FileNotFoundError",
    "LookupError": "KeyError",
}
_CAN_BE_FALSE = {"str", "bytes", "int", "float", "bool", "list", "dict", "set", "tuple"}
_EXCEPTIONS = {"Exception", "BaseException"}
# Learners change the case of an identifier, but they do not shorten one.
_IDENTIFIER = re.compile(r"(?:\b|_)(?:id|key|name)$")
_MEASURES = {"len", "bool", "isinstance", "float", "int"}


class Additions(Editor):
    def __init__(self, source: str, tree: ast.Module) -> None:
        super().__init__(source, tree)
        self.types = Types(tree)

    def edits(self, part: Part) -> Iterator[Edit]:
        yield from self._parameters(part)
        # A part outside any function may hold several helpers, each with names of its own.
        scopes = [part.statements] if part.function else [[s] for s in part.statements]
        for statements in scopes:
            nodes = [node for statement in statements for node in _walk(statement)]
            yield from self._values(nodes)
            for node in nodes:
                yield from self._append(node)
                yield from self._assumption(node)
                yield from self._handler(node)
                yield from self._cleanup(node)
                yield from self._order(node, nodes)

    def _parameters(self, part: Part) -> Iterator[Edit]:
        """Tidy a text, or give a number its default, before the learner's code uses it."""
        if not part.function:
            return
        arguments, first = part.function.args, part.statements[0]
        if getattr(first, "decorator_list", None):
            return  # A statement cannot stand between a decorator and its function.
        positional = [*arguments.posonlyargs, *arguments.args]
        defaults = dict(zip(positional[::-1], arguments.defaults[::-1], strict=False))
        keywords = dict(zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True))
        used = {n.id for s in part.statements for n in _walk(s) if isinstance(n, ast.Name)}
        start = self.span(first)[0]
        indent = self.lines[first.lineno - 1][: first.col_offset]
        for parameter in [*positional, *keywords]:
            name, default = parameter.arg, (defaults | keywords).get(parameter)
            values = []
            if names(parameter.annotation) == {"str"}:
                values = _tidied(name)
            elif default and _is_nonzero_number(default):
                values = [f"{name} or {self.text(default)}"]
            if name in used:
                yield from (Edit(start, start, f"{name} = {value}\n{indent}") for value in values)

    def _values(self, nodes: list[ast.AST]) -> Iterator[Edit]:
        """Change each value that comes from outside, at the first place where that can matter."""
        done: set[str] = set()
        for node in nodes:
            is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
            if not isinstance(node, ast.expr) or not is_read or ast.unparse(node) in done:
                continue
            kind, code = self.types.of(node), ast.unparse(node)
            changes = [*self._text(node, kind), *self._list(node, kind), *self._number(node)]
            if changes and (span := self._place(node)):
                done.add(code)
                yield from (Edit(*span, change) for change in changes)

    def _place(self, node: ast.expr) -> tuple[int, int] | None:
        """Where a value stands. Python 3.11 does not know that inside an f-string."""
        outer: ast.AST = node
        while not isinstance(outer, ast.stmt | ast.FormattedValue):
            outer = self.parents[outer]
        if not isinstance(outer, ast.FormattedValue):
            return self.span(node)
        literal, code = self.parents[outer], ast.unparse(node)
        is_message = isinstance(self.parents[literal], ast.keyword | ast.FormattedValue)
        found = self.text(literal).find("{" + code + "}")
        if outer.value is not node or is_message or found < 0:
            return None
        start = self.span(literal)[0] + found + 1
        return start, start + len(code)

    def _text(self, node: ast.expr, kind: Type) -> list[str]:
        parent, code = self.parents[node], ast.unparse(node)
        in_braces = isinstance(parent, ast.FormattedValue)
        if in_braces and names(kind) and names(kind) <= _EXCEPTIONS:
            return _shortened(f"str({code})", in_braces)
        is_str_call = isinstance(node, ast.Call) and ast.unparse(node.func) == "str"
        if is_str_call and isinstance(parent, ast.keyword):
            return []  # This is a message, as in `reason=str(error)`.
        from_outside = isinstance(node, ast.Attribute | ast.Await) or is_str_call
        if names(kind) != {"str"} or not from_outside or self._is_only_looked_at(node):
            return []
        if isinstance(node, ast.Await):
            code = f"({code})"
        # Code that goes on to search or split a text does not care about space at its ends.
        if isinstance(parent, ast.Attribute) or is_str_call:
            return _shortened(code)
        return _tidied(code, in_braces)

    def _is_only_looked_at(self, node: ast.expr) -> bool:
        match self.parents[node]:
            case ast.Expr() | ast.Compare() | ast.UnaryOp() | ast.BoolOp() | ast.Subscript():
                return True
            case ast.If(test) | ast.IfExp(test) | ast.While(test):
                return test is node
            case ast.Call(function):
                return ast.unparse(function) in _MEASURES
        return False

    def _list(self, node: ast.expr, kind: Type) -> list[str]:
        parent, code = self.parents[node], ast.unparse(node)
        looped = isinstance(parent, ast.For | ast.comprehension) and parent.iter is node
        passed = isinstance(parent, ast.Call) and node in parent.args
        if passed and isinstance(node, ast.Name | ast.Call):
            # Any other function may change the list, and then a copy is more than an addition.
            passed = ast.unparse(parent).startswith(("enumerate(", "map(", "sorted(", "sum("))
        if not is_list(kind) or not (looped or passed) or self._is_only_looked_at(node):
            return []
        if isinstance(node, ast.Await | ast.NamedExpr):
            code = f"({code})"
        changes = [f"{code}[-{KEPT_ITEMS}:]"]
        into_set = ast.unparse(parent).startswith(("set(", "frozenset("))
        into_set = into_set or isinstance(self.parents[parent], ast.SetComp)
        if names(item_type(kind)) in ({"str"}, {"int"}, {"float"}) and not into_set:
            changes.append(f"list(dict.fromkeys({code}))")
        return changes

    def _number(self, node: ast.expr) -> list[str]:
        field = self.types.field(node) if isinstance(node, ast.Attribute) else None
        if field and field.value and _is_nonzero_number(field.value):
            return [f"({ast.unparse(node)} or {self.text(field.value)})"]
        return []

    def _append(self, node: ast.AST) -> Iterator[Edit]:
        """Keep only the newest items of a list, or leave out an item that it already has."""
        match node:
            case ast.Expr(ast.Call(ast.Attribute(target, "append"), [item])):
                if _has(target, ast.Call) or _has(item, ast.Await):
                    return  # These must not be run twice.
                items, whole = self.text(target), self.text(node)
                yield self.put(node, f"{whole}; del {items}[:-{KEPT_ITEMS}]")
                yield self.put(node, f"if {ast.unparse(item)} not in {items}: {whole}")

    def _assumption(self, node: ast.AST) -> Iterator[Edit]:
        """Take 0 or "" for None, an attribute for granted, or a class for a direct subclass."""
        match node:
            case ast.Compare(value, [ast.Is() | ast.IsNot() as operator], [ast.Constant(None)]):
                if names(self.types.of(value)) & _CAN_BE_FALSE:
                    code = ast.unparse(value)
                    guarded = f"{code} is not None and {code} >" in ast.unparse(self.parents[node])
                    if isinstance(operator, ast.Is):
                        yield from self._outside_braces(node, f"not {code}")
                    elif not guarded:  # A test for "above a limit" is false of 0 anyway.
                        yield from self._outside_braces(
                            node, code if self.is_test(node) else f"bool({code})"
                        )
            case ast.Call(ast.Name("getattr"), [owner, ast.Constant(str(name)), _]):
                yield from self._outside_braces(node, f"{ast.unparse(owner)}.{name}")
            case ast.Attribute(attr="__mro__"):
                yield from self._outside_braces(node, f"{ast.unparse(node)}[:2]")

    def _outside_braces(self, node: ast.AST, text: str) -> Iterator[Edit]:
        outer = node
        while not isinstance(outer, ast.stmt | ast.JoinedStr):
            outer = self.parents[outer]
        if isinstance(outer, ast.stmt):
            yield self.put(node, text)

    def _handler(self, node: ast.AST) -> Iterator[Edit]:
        """Catch fewer errors, or catch a cancel too."""
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("suppress"):
            for kept in node.args if len(node.args) == 2 else []:
                yield self.put(node, f"{self.text(node.func)}({self.text(kept)})")
        if not isinstance(node, ast.ExceptHandler) or not node.type:
            return
        for caught in node.type.elts if isinstance(node.type, ast.Tuple) else [node.type]:
            name = ast.unparse(caught)
            if name in _NARROWER:
                narrower = _NARROWER[name]
                yield self.put(caught, narrower if caught is node.type else narrower.strip("()"))
            waits = any(_has(s, ast.Await) for s in getattr(self.parents[node], "body", []))
            if name == "Exception" and waits:
                yield self.put(caught, "BaseException")

    def _cleanup(self, node: ast.AST) -> Iterator[Edit]:
        """Clean up after a success and after the likely errors, in place of `finally`."""
        if not isinstance(node, ast.Try) or node.handlers or _has(node, ast.Return):
            return
        indent = self.lines[node.lineno - 1][: node.col_offset]
        start = self.source.index(f"\n{indent}finally", self.span(node.body[-1])[1]) + 1
        cleanup = "; ".join(map(ast.unparse, node.finalbody))
        handler = f"{indent}except (OSError, TypeError): {cleanup}; raise\n{indent}else"
        yield Edit(start, start + len(f"{indent}finally"), handler)

    def _order(self, node: ast.AST, marked: list[ast.AST]) -> Iterator[Edit]:
        """Let a rule change places with the next one, where the first that matches wins."""
        if not isinstance(node, ast.If):
            return
        following = self._next_rule(node)
        if following and following in marked and _order_matters(node, following):
            first, second = self._rule_text(node), self._rule_text(following)
            between = self.source[first.stop : second.start]
            yield Edit(first.start, second.stop, self.source[second] + between + self.source[first])

    def _rule_text(self, rule: ast.If) -> slice:
        """From after the `if` or `elif` to the end of its body."""
        start = self.source.index("if", self.span(rule)[0]) + len("if")
        return slice(start, self.span(rule.body[-1])[1])

    def _next_rule(self, rule: ast.If) -> ast.If | None:
        match rule.orelse:
            case [ast.If() as branch] if branch.col_offset == rule.col_offset:
                return branch
            case [] if _leaves(rule):
                for block in blocks(self.parents[rule]):
                    for before, after in pairwise(block):
                        if before is rule and isinstance(after, ast.If) and _leaves(after):
                            return after
        return None


def _walk(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes in the order of the source, without messages for people and annotations."""
    if isinstance(node, ast.Raise) or (isinstance(node, ast.stmt) and only_talks(node)):
        return
    yield node
    for child in ast.iter_child_nodes(node):
        if child not in (getattr(node, "annotation", None), getattr(node, "returns", None)):
            yield from _walk(child)


def _tidied(code: str, in_braces: bool = False) -> list[str]:
    if _IDENTIFIER.search(code):
        return [f"{code}.strip()", f"{code}.lower()"]
    return [f"{code}.strip()", *_shortened(code, in_braces)]


def _shortened(code: str, in_braces: bool = False) -> list[str]:
    # Python 3.11 allows no backslash inside the braces of an f-string.
    newline = "chr(10)" if in_braces else r'"\n"'
    return [f"{code}[:{KEPT_CHARACTERS}]", f"{code}.split({newline})[0]"]


def _has(node: ast.AST, kind: type[ast.AST]) -> bool:
    return any(isinstance(inner, kind) for inner in ast.walk(node))


def _is_nonzero_number(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) in (int, float) and node.value != 0


def _leaves(rule: ast.If) -> bool:
    return isinstance(rule.body[-1], ast.Return | ast.Raise | ast.Continue | ast.Break)


def _order_matters(first: ast.If, second: ast.If) -> bool:
    """False if the two rules do the same, cannot both match, or the second needs the first."""
    if list(map(ast.dump, first.body)) == list(map(ast.dump, second.body)):
        return False
    if _has(first.test, ast.NamedExpr):
        return False
    return not _subjects(first.test) & _subjects(second.test)


def _subjects(test: ast.expr) -> set[str]:
    """What a test pins to particular values: `x` in `x == 1 and y > 2`."""
    match test:
        case ast.BoolOp(ast.And(), values):
            return {subject for value in values for subject in _subjects(value)}
        case ast.Compare(ast.Constant()):
            return set()
        case ast.Compare(left, [ast.Eq() | ast.Is()]):
            return {ast.unparse(left)}
        case ast.Compare(left, [ast.In()], [ast.Tuple() | ast.Set() | ast.List()]):
            return {ast.unparse(left)}
    return set()
