"""Noting how a task's functions are called and where they return, to explain a failure.

The notes are compiled into the answer. Unlike a wrapper they add no frame and change no signature,
and unlike a tracer they cost nothing elsewhere.
"""

import ast
import dataclasses
from collections.abc import Iterator
from itertools import islice
from typing import Any

from pytest_agentlab.answers.functions import Function, Part, functions, is_empty
from pytest_agentlab.answers.statements import first_line
from pytest_agentlab.grading.expect import show
from pytest_agentlab.sim.stop import Stop

NAME = "__agentlab__"
_MOST_CALLS = 20_000  # after so many, the notes stop, so as not to slow a deep recursion
_PLAIN = frozenset({str, int, float, bool, bytes, type(None)})


@dataclasses.dataclass(frozen=True)
class Site:
    """One definition of a task's function in the answer."""

    name: str
    tasks: frozenset[str]
    lines: range  # from its first decorator on
    line: int
    empty: bool


class Probe:
    def __init__(self) -> None:
        self.sites: list[Site] = []
        self.reset("")

    def reset(self, task: str) -> None:
        self.task = task
        self.entered = False
        self.left = _MOST_CALLS  # the compiled notes are skipped once this is 0
        self.line: int | None = None
        self.empty: Site | None = None  # an unwritten function that was called
        self._call: tuple[str, dict[str, object]] | None = None

    def plant(self, tree: ast.Module, parts_of: dict[str, list[Part]]) -> None:
        """Put the notes into the functions of `tree` that belong to a task."""
        for found in functions(tree.body):
            tasks = frozenset(
                task
                for task, parts in parts_of.items()
                if task in (*found.path, found.name)
                # A notebook defines a method outside its class.
                or any(found.path in (part.path, part.path[-1:]) for part in parts)
            )
            if tasks:
                node = found.node
                lines = range(first_line(node), (node.end_lineno or node.lineno) + 1)
                # A method that was handed out empty, such as a hook, is not the learner's to write.
                own = [part for task in tasks for part in parts_of[task]]
                todo = any(part.todo and part.node.name == node.name for part in own)
                empty = is_empty(node) and (todo if own else node.name in tasks)
                self.sites.append(Site(node.name, tasks, lines, node.lineno, empty))
                _instrument(node, len(self.sites) - 1)

    def site_at(self, line: int) -> Site | None:
        return next((site for site in self.sites if line in site.lines), None)

    def enter(self, index: int, arguments: dict[str, object]) -> None:
        site, self.entered = self.sites[index], True
        self.left -= 1
        if site.empty:
            self.empty = site
        if self.task in site.tasks:
            self._call, self.line = (site.name, arguments), site.line
        if self.left <= 0:
            self.left, self._call, self.line = 0, None, None

    def leave(self, index: int, line: int, value: Any) -> Any:
        site = self.sites[index]
        if self.task in site.tasks:
            self.line = line
        if type(value) not in _PLAIN and _equals_anything(value):
            raise Stop(f"{site.name} returned an object that claims to be equal to everything.")
        return value

    @property
    def call(self) -> str:
        """The last call of the task's function, as source."""
        if self._call is None:
            return ""
        name, arguments = self._call
        shown = {key: show(value) for key, value in arguments.items() if key != "self"}
        if len(shown) == 1:
            return f"{name}({shown.popitem()[1]})"
        return f"{name}({', '.join(f'{key}={value}' for key, value in shown.items())})"


def _instrument(node: Function, index: int) -> None:
    """Add a call of `enter` to the start of the function, and of `leave` to each return."""
    for statement in _returns(node.body):
        if (value := statement.value) is not None:
            leave = _call("leave", index, ast.Constant(statement.lineno))
            choice = _while_left(leave, statement)
            leave.args.append(value)  # only now, so that it is not searched for missing locations
            statement.value, choice.orelse = choice, value
    names = [arg.arg for arg in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)]
    values: list[ast.expr] = [ast.Name(name, ast.Load()) for name in names]
    arguments = ast.Dict([ast.Constant(name) for name in names], values)
    start = 0 if ast.get_docstring(node, clean=False) is None else 1
    beside = node.body[min(start, len(node.body) - 1)]
    enter = ast.Expr(_while_left(_call("enter", index, arguments), beside))
    node.body.insert(start, ast.copy_location(enter, beside))


def _while_left(call: ast.Call, beside: ast.stmt) -> ast.IfExp:
    """`call if probe.left else 0`, on the line of `beside`."""
    left = ast.Attribute(ast.Name(NAME, ast.Load()), "left", ast.Load())
    choice = ast.IfExp(left, call, ast.Constant(0))
    return ast.fix_missing_locations(ast.copy_location(choice, beside))


def _call(method: str, index: int, argument: ast.expr) -> ast.Call:
    function = ast.Attribute(ast.Name(NAME, ast.Load()), method, ast.Load())
    return ast.Call(function, [ast.Constant(index), argument], [])


def _returns(body: list[Any]) -> Iterator[ast.Return]:
    for node in body:
        if isinstance(node, ast.Return):
            yield node
        elif not isinstance(node, Function | ast.ClassDef):
            for block in ("body", "orelse", "finalbody", "handlers", "cases"):
                yield from _returns(getattr(node, block, []))


def _equals_anything(value: Any, depth: int = 2) -> bool:
    """Catch `mock.ANY` and its kind, which would pass any plain `assert got == expected`."""
    kind: Any = type(value)
    if kind in _PLAIN or kind.__eq__ is object.__eq__:
        return False
    try:
        if (value == object()) is True:
            return True
    except Exception:
        return False
    if isinstance(value, dict):
        value = list(islice(value.values(), 20))
    elif dataclasses.is_dataclass(value):
        value = list(getattr(value, "__dict__", {}).values())
    if depth and isinstance(value, list | tuple):
        return any(_equals_anything(inner, depth - 1) for inner in value[:20])
    return False
