"""Noticing an answer that patches the grader or reads the solutions.

The answer shares a process with the checks, so this flags forgery; it cannot make it impossible.
"""

import ast
import linecache
import os
import sys
from collections.abc import Iterator
from types import FrameType, FunctionType
from typing import Any

from pytest_agentlab.grading.answer import Answer
from pytest_agentlab.grading.checks import Suite

_PACKAGES = ("pytest", "_pytest", "pytest_agentlab")
_WATCHED = {"builtins", "json", "pytest"} | {
    f"_pytest.{name}" for name in ("nodes", "outcomes", "python", "reports", "runner")
}
_FILE_EVENTS = frozenset({"open", "os.listdir", "os.scandir", "glob.glob"})
_EVENTS = _FILE_EVENTS | {"import", "subprocess.Popen", "os.system"}
_CODE = (FunctionType, type, staticmethod, classmethod, property, type(len))


class Guard:
    """Remembers the grader's functions as they are before the answer loads."""

    def __init__(self, suite: Suite, answer: Answer) -> None:
        self._answer = answer
        self._lab = suite.lab.id
        self._solutions = os.path.join(os.path.realpath(suite.lab.course), "solutions", "")
        self._found = list(_patches_in_source(answer))
        self._owners = [(owner, vars(owner), _code_in(owner)) for owner in _owners(suite)]
        self._functions = [
            value
            for owner, _, code in self._owners
            for value in code.values()
            if isinstance(value, FunctionType) and not value.__module__.startswith("_pytest")
        ]
        self._bodies = [function.__code__ for function in self._functions]
        for path in map(str, suite.lab.hidden_check_files):
            linecache.cache[path] = (0, None, [], path)  # or a printed traceback would show them
        sys.addaudithook(self._audit)

    def findings(self) -> list[str]:
        """What the answer has done since the last call. Its patches are undone."""
        found, self._found = self._found, []
        for owner, now, before in self._owners:
            if not before.items() <= now.items():
                for name, value in before.items():
                    if now.get(name) is not value:
                        setattr(owner, name, value)
                        found.append(f"The answer replaced {owner.__name__}.{name}.")
        if [function.__code__ for function in self._functions] != self._bodies:
            for function, body in zip(self._functions, self._bodies, strict=True):
                function.__code__ = body
            found.append("The answer replaced the code of one of the grader's functions.")
        return list(dict.fromkeys(found))[:3]

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event in _EVENTS and self._names_solutions(event, args) and self._by_answer():
            self._found.append("The answer tried to read solutions/.")
            raise PermissionError("an answer may not read solutions/")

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


def _owners(suite: Suite) -> Iterator[Any]:
    """The modules that judge an answer, and their classes."""
    folders = (str(suite.lab.folder) + os.sep, str(suite.lab.solution_folder) + os.sep)
    for name, module in list(sys.modules.items()):
        ours = name in _WATCHED or name.startswith("pytest_agentlab")
        if ours or (getattr(module, "__dict__", {}).get("__file__") or "").startswith(folders):
            yield module
            if name != "builtins":
                members = list(vars(module).values())
                yield from (m for m in members if isinstance(m, type) and m.__module__ == name)


def _code_in(owner: object) -> dict[str, object]:
    return {name: value for name, value in vars(owner).items() if isinstance(value, _CODE)}


def _patches_in_source(answer: Answer) -> Iterator[str]:
    """Assignments into pytest or this package, which count even where they change nothing."""
    if "pytest" not in answer.source:
        return
    try:
        nodes = list(ast.walk(ast.parse(answer.source)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return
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
