"""Telling a typo in a check from a check that trips over what the answer gave it.

Both raise the same errors, so the expression that failed is read. It is a typo only if that
expression is made of the check's own fixed data. In any doubt, the answer is the cause.
"""

import ast
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from types import CodeType, TracebackType

from pytest_agentlab.answers.functions import Function
from pytest_agentlab.grading.suite import Suite

_WRONG_ARGUMENTS = re.compile(r"[\w.<>]+\(\) (missing|takes|got an unexpected|got multiple)")
# These change nothing, and what they return depends only on their arguments.
_PURE = {"dict", "enumerate", "len", "list", "range", "sorted", "str", "repr", "tuple", "zip"}
_PURE |= {"items", "keys", "values", "get"}
_ONLY_READ = _PURE | {"expect", "require", "fail", "described", "show", "print"}
_CHANGING = {"add", "append", "clear", "extend", "insert", "pop", "remove", "setdefault", "update"}
_CHANGING |= {"__setitem__", "discard", "popitem"}


@cache
def check_sources(suite: Suite) -> dict[str, bytes]:
    """By file name. Call it before any answer loads, as a sandbox then deletes hidden checks."""
    paths = [Path(str(module.__file__)) for module in suite.modules]
    return {str(path): path.read_bytes() for path in paths if path.is_file()}


def is_typo(error: BaseException, suite: Suite, cases: Collection[str]) -> bool:
    """`cases` names the check's parameters that hold its cases, and not fixtures."""
    step, sources = None, check_sources(suite)
    entry = error.__traceback__
    while entry:
        step, entry = _step(entry, sources, step, cases), entry.tb_next
    if step is None:
        return False
    node = step.node
    if isinstance(node, ast.Call):
        counted = all(not isinstance(each, ast.Starred) for each in node.args)
        named = all(keyword.arg for keyword in node.keywords)
        miscalled = isinstance(error, TypeError) and _WRONG_ARGUMENTS.match(str(error))
        return bool(miscalled and counted and named and step.is_fixed(node.func))
    if isinstance(error, IndexError) and "tuple" not in str(error):
        return False  # a list may be filled from anywhere, by a function that the answer calls
    return step.is_fixed(node)


@dataclass
class _Step:
    """One function of the checks in a traceback, and the expression at which it stood."""

    module: ast.Module
    function: Function
    node: ast.expr
    code: CodeType
    caller: "_Step | None"
    cases: Collection[str]

    def is_fixed(self, node: ast.AST, seen: frozenset[str] = frozenset()) -> bool:
        """Whether its value is the same whatever the answer does."""
        if isinstance(node, ast.expr) and ast.unparse(node) in self._open_to_change:
            return False
        if isinstance(node, ast.Name):
            return node.id not in seen and self._holds_fixed(node.id, seen | {node.id})
        if isinstance(node, ast.Call) and _called(node) not in _PURE:
            return False
        return all(self.is_fixed(child, seen) for child in ast.iter_child_nodes(node))

    def _holds_fixed(self, name: str, seen: frozenset[str]) -> bool:
        if name in self.code.co_freevars:
            return False
        verdicts = [
            value is not None and self.is_fixed(value, seen)
            for value in _values_of(name, self.function)
        ]
        if name in self.code.co_varnames[: self.code.co_argcount + self.code.co_kwonlyargcount]:
            verdicts.append(self._was_given_fixed(name))
        is_local = name in self.code.co_varnames + self.code.co_cellvars
        return all(verdicts) and (bool(verdicts) or not is_local)

    def _was_given_fixed(self, name: str) -> bool:
        if self.caller is None:
            return self.function.name.startswith("test") and name in self.cases
        call = self.caller.node.value if isinstance(self.caller.node, ast.Await) else None
        call = call or self.caller.node
        if not isinstance(call, ast.Call) or _called(call) != self.function.name:
            return False
        ordered = self.code.co_varnames[: self.code.co_argcount]
        if ordered[:1] in (("self",), ("cls",)):
            ordered = ordered[1:]
        given: dict[str | None, ast.expr] = dict(zip(ordered, call.args, strict=False))
        given |= {keyword.arg: keyword.value for keyword in call.keywords}
        return name in given and self.caller.is_fixed(given[name])

    @cached_property
    def _open_to_change(self) -> set[str]:
        """As source: what any function of the file changes, and what this one hands to others."""
        functions = [node for node in ast.walk(self.module) if isinstance(node, Function)]
        found = {each for function in functions for each in _changed(function)}
        current = self.node.value if isinstance(self.node, ast.Await) else self.node
        for node in ast.walk(self.function):
            if (
                isinstance(node, ast.Call)
                and node is not current
                and _called(node) not in _ONLY_READ
            ):
                found.update(_handed([*node.args, *(each.value for each in node.keywords)]))
        return {text for text in found if text[0].isidentifier()}  # a constant cannot change


def _step(
    entry: TracebackType, sources: dict[str, bytes], caller: _Step | None, cases: Collection[str]
) -> _Step | None:
    """None for a frame that is not a plain function of the checks."""
    code = entry.tb_frame.f_code
    if code.co_filename not in sources:
        return None
    position = next(islice(code.co_positions(), entry.tb_lasti // 2, None))
    module = _parsed(sources[code.co_filename])
    for function in ast.walk(module):
        if isinstance(function, Function) and function.name == code.co_name:
            for node in ast.walk(function):
                if isinstance(node, ast.expr) and _position(node) == position:
                    return _Step(module, function, node, code, caller, cases)
    return None


def _position(node: ast.expr) -> tuple[int | None, ...]:
    return node.lineno, node.end_lineno, node.col_offset, node.end_col_offset


@cache
def _parsed(source: bytes) -> ast.Module:
    return ast.parse(source)


def _called(call: ast.Call) -> str:
    return ast.unparse(call.func).rpartition(".")[2]


def _values_of(name: str, function: Function) -> Iterator[ast.expr | None]:
    """For each place that binds `name`, what it comes from. None if that is not known."""
    origins: dict[ast.AST, ast.expr] = {}
    for node in ast.walk(function):  # a statement comes before the names in it
        match node:
            case ast.Assign(targets, value):
                origins |= {each: value for target in targets for each in ast.walk(target)}
            case ast.For(target, value) | ast.comprehension(target, value):
                origins |= dict.fromkeys(ast.walk(target), value)
            case ast.Name(bound, ast.Store()) if bound == name:
                yield origins.get(node)


def _handed(arguments: list[ast.expr]) -> Iterator[str]:
    for node in arguments:
        match node:
            case ast.List(items) | ast.Tuple(items) | ast.Dict(_, items):
                yield from _handed(items)
            case _:
                yield ast.unparse(node)


def _changed(function: Function) -> Iterator[str]:
    for node in ast.walk(function):
        match node:
            case ast.Subscript(owner, _, ast.Store()) | ast.Attribute(owner, _, ast.Store()):
                yield ast.unparse(owner)
            case ast.Attribute(owner, method) if method in _CHANGING:
                yield ast.unparse(owner)
            case ast.Global(names) | ast.Nonlocal(names):
                yield from names
