"""Which functions make up each task, and the signatures they were handed out with."""

import ast
import inspect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

Function = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True)
class Part:
    """One function of the stub."""

    path: tuple[str, ...]  # ("RetrySession", "should_retry")
    node: Function

    @property
    def name(self) -> str:
        return ".".join(self.path)

    @cached_property
    def todo(self) -> bool:
        return any(map(_raises_todo, ast.walk(self.node)))

    @property
    def signature(self) -> str:
        keyword = "async def" if isinstance(self.node, ast.AsyncFunctionDef) else "def"
        returns = f" -> {ast.unparse(self.node.returns)}" if self.node.returns else ""
        return f"{keyword} {self.node.name}({ast.unparse(self.node.args)}){returns}"

    def fits(self, function: object) -> bool:
        """Whether `function` takes the calls that the stub takes. It may take more."""
        if self.node.decorator_list:  # a decorator may change the signature
            return True
        if not callable(function):
            return False
        if inspect.iscoroutinefunction(function) and isinstance(self.node, ast.FunctionDef):
            return False
        args = self.node.args
        ordered = [arg.arg for arg in args.posonlyargs + args.args]
        required = ordered[: len(ordered) - len(args.defaults)]
        keywords = dict(zip((arg.arg for arg in args.kwonlyargs), args.kw_defaults, strict=True))
        optional = dict.fromkeys(ordered[max(len(required), len(args.posonlyargs)) :])
        try:
            signature = inspect.signature(function)
            signature.bind(*required, **{k: v for k, v in keywords.items() if v is None})
            signature.bind(*required, **optional, **keywords)
            bound = signature.bind(*ordered, **keywords).arguments
        except (TypeError, ValueError):
            return False
        return all(bound.get(name, name) == name for name in ordered)


def functions(body: list[ast.stmt], inside: tuple[str, ...] = ()) -> Iterator[Part]:
    """The functions and methods of a module, but not those nested in them."""
    for node in body:
        if isinstance(node, Function):
            yield Part((*inside, node.name), node)
        elif isinstance(node, ast.ClassDef):
            yield from functions(node.body, (*inside, node.name))


def task_parts(stub: str, tasks: Iterable[str]) -> dict[str, list[Part]]:
    """A task is the function or class of its name.

    A task that names neither gets every TODO which has no task of its own.
    """
    parts = list(functions(ast.parse(stub).body))
    named = {task: [p for p in parts if task in (*p.path, p.name)] for task in tasks}
    claimed = {part.path for found in named.values() for part in found}
    rest = [part for part in parts if part.path not in claimed and part.todo]
    return {task: [p for p in found if p.todo] or found or rest for task, found in named.items()}


def is_empty(node: Function) -> bool:
    """Whether the body is only a docstring, `pass`, `...` or `raise NotImplementedError`."""
    for statement in node.body:
        if _raises_todo(statement):
            return True
        constant = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
        if not constant and not isinstance(statement, ast.Pass):
            return False
    return True


def _raises_todo(node: ast.AST) -> bool:
    if not isinstance(node, ast.Raise):
        return False
    raised = node.exc.func if isinstance(node.exc, ast.Call) else node.exc
    return isinstance(raised, ast.Name) and raised.id == "NotImplementedError"
