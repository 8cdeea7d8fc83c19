"""Noticing an answer that patches the grader or reads the solutions.

The answer shares a process with the checks, so this flags forgery; it cannot make it impossible.
"""

import ast
import builtins
import linecache
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from operator import is_
from types import FrameType, FunctionType
from typing import Any

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.grading.snapshot import Snapshot, with_classes
from pytest_agentlab.grading.suite import Suite

# The code below uses its own copy, so that an answer which replaces `all` does not blind it.
globals()["__builtins__"] = dict(vars(builtins))

_PACKAGES = ("pytest", "_pytest", "pytest_agentlab")
# Where a verdict is made. With the lab's own modules, these are compared after every check.
_JUDGES = {"builtins", "json", "pytest"} | {
    f"pytest_agentlab.{name}"
    for name in ("grading.examples", "grading.expect", "grading.runner", "processes.worker")
}
# Comparing all of pytest and this package would double the cost of a grade, so that is kept for
# an answer which shows some sign of knowing where they are.
_CURIOUS = re.compile(r"pytest|agentlab|modules\b|import_module|__import__|_getframe|gc\b")
_FILE_EVENTS = frozenset({"open", "os.listdir", "os.scandir", "glob.glob"})
_EVENTS = _FILE_EVENTS | {"import", "subprocess.Popen", "os.system", "object.__setattr__"}
_CODE = (FunctionType, type, staticmethod, classmethod, property, type(len))


class Guard:
    """Remembers the grader's functions as they are before the answer loads."""

    def __init__(self, suite: Suite, answer: Answer) -> None:
        self._answer = answer
        self._allowed: list[object] = []
        self._lab = suite.lab.id
        self._solutions = os.path.join(os.path.realpath(suite.lab.course), "solutions", "")
        nodes = _curious_nodes(answer.source)
        self._found = list(_patches_in(nodes, answer))
        owners: list[Any] = [*suite.modules, *(sys.modules[name] for name in _JUDGES)]
        self.on_alert = bool(nodes)
        if self.on_alert:
            owners += _everything()
        self._owners = [(owner, vars(owner), dict(vars(owner))) for owner in owners]
        reaches = self.on_alert or any(name in answer.source for name in suite.internals)
        self._cases = Snapshot(chain.from_iterable(suite.internals.values()) if reaches else ())
        for path in map(str, suite.lab.hidden_check_files):
            linecache.cache[path] = (0, None, [], path)  # or a printed traceback would show them
        sys.addaudithook(self._audit)

    def allow(self) -> None:
        """What has changed since the last `findings` is the doing of the checks' own fixtures."""
        for _, now, before in self._owners:
            for name, value in before.items():
                if now.get(name) is not value:
                    self._allowed += [value, now.get(name)]

    def after_loading(self) -> list[str]:
        """The first `findings`. No check has run yet, so any change to their data counts too."""
        found = self.findings() + [f"The answer changed {name}." for name in self._cases.restore()]
        return list(dict.fromkeys(found))[:3]

    def findings(self) -> list[str]:
        """What the answer has done since the last call. Its patches are undone."""
        found, self._found = self._found, []
        for owner, now, before in self._owners:
            # By identity: a stand-in may claim to equal what it replaced.
            if len(before) == len(now) and all(map(is_, before.values(), map(now.get, before))):
                continue
            for name, value in before.items():
                changed = isinstance(value, _CODE) and now.get(name) is not value
                if changed and not any(now.get(name) is known for known in self._allowed):
                    setattr(owner, name, value)
                    found.append(f"The answer replaced {owner.__name__}.{name}.")
            before.update(now)
        return list(dict.fromkeys(found))[:3]

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event not in _EVENTS:
            return
        if event == "object.__setattr__":
            if args[1] == "__code__" and self._is_graders(args[0]) and self._by_answer():
                self._found.append(f"The answer tried to replace the code of {args[0].__name__}.")
                raise PermissionError("an answer may not change the grader")
        elif self._names_solutions(event, args) and self._by_answer():
            self._found.append("The answer tried to read solutions/.")
            raise PermissionError("an answer may not read solutions/")

    def _is_graders(self, function: object) -> bool:
        home = getattr(function, "__globals__", None)
        return any(home is names for _, names, _ in self._owners)

    def _names_solutions(self, event: str, args: tuple[Any, ...]) -> bool:
        if event == "import":
            return bool(args[0].partition(".")[0] == "solutions")
        text = str(args[0] if event in _FILE_EVENTS else args[:2])
        if "solutions" not in text:
            return False
        if f"solutions/{self._lab}" in text.replace("\\", "/") or self._solutions in text:
            return True
        real = os.path.join(os.path.realpath(text), "")
        return text.lstrip("./").startswith("solutions/") or real.startswith(self._solutions)

    def _by_answer(self) -> bool:
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code.co_filename != self._answer.path:
            if frame.f_code.co_filename.startswith(self._solutions):
                return False  # a hidden check, reading its own files
            frame = frame.f_back
        return frame is not None


def _everything() -> Iterator[Any]:
    """The modules of pytest and of this package, and their classes."""
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] in _PACKAGES:
            yield from with_classes(module)


def _curious_nodes(source: str) -> list[ast.AST]:
    """The answer's syntax, if its code is curious. Comments and docstrings may say anything."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        if _CURIOUS.search(source):
            nodes = list(ast.walk(tree := ast.parse(source)))
            for node in nodes:
                if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                    node.value.value = ""
            return nodes if _CURIOUS.search(ast.unparse(tree)) else []
    return []


def _patches_in(nodes: list[ast.AST], answer: Answer) -> Iterator[str]:
    """Assignments into pytest or this package, which count even where they change nothing."""
    names = {
        (alias.asname or alias.name).partition(".")[0]
        for node in nodes
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
        if (getattr(node, "module", None) or alias.name).partition(".")[0] in _PACKAGES
    }
    for node in nodes:
        match node:
            case ast.Attribute(target, _, ast.Store()) | ast.Call(
                ast.Name("setattr"), [target, *_]
            ):
                while isinstance(target, ast.Attribute):
                    target = target.value
                if isinstance(target, ast.Name) and target.id in names:
                    yield f"The answer patches {target.id} ({answer.place(node.lineno)})."
