"""Which of a solution's code belongs to which task, and the lazy answers to each task."""

import ast
import builtins
import re
from collections.abc import Iterator

from pytest_agentlab.authoring.stubs import Part, Solution
from pytest_agentlab.authoring.syntax import Definition, defines, enums

_CONSTANTS = {
    "bool": ["True", "False"],
    "int": ["0", "1"],
    "float": ["0.0", "1.0"],
    "str": ['""'],
    "list": ["[]"],
    "dict": ["{}"],
    "set": ["set()"],
    "tuple": ["()"],
}


class Tasks:
    """A task that is named after a function, method or class owns the TODOs in it.

    A task with any other name, such as `keeps_secrets`, is called a promise. The promises share
    every TODO that has no task of its own.
    """

    def __init__(self, solution: Solution, names: list[str]) -> None:
        self.solution, self.names = solution, names
        self._mentions: dict[str, set[str]] = {}
        classes = [node for node in solution.tree.body if isinstance(node, ast.ClassDef)]
        for statement in [*solution.tree.body, *(s for node in classes for s in node.body)]:
            words = {getattr(n, "id", "") or getattr(n, "attr", "") for n in ast.walk(statement)}
            for name in defines(statement):
                self._mentions.setdefault(name, set()).update(words - {""})
        defined = {node.name for node in ast.walk(solution.tree) if isinstance(node, Definition)}
        self.promises = [name for name in names if _last(name) not in defined]

    def todos(self, task: str) -> list[Part]:
        """The parts where the learner writes this task."""
        return [
            part
            for part in self.solution.parts
            if part.function
            and task in (self._owners([node.name for node in part.scope]) or self.promises)
        ]

    def judges(self, where: str) -> list[str]:
        """The tasks whose checks should notice a change in the code called `where`."""
        path = where.split(".")
        users = [t for t in self.names if t in self.promises or self._reach(_last(t)) & set(path)]
        return self._owners(path) or users or self.names

    def lazy_answers(self, task: str) -> dict[str, str]:
        """`pass`, constants and the input handed back, each in place of the task's TODOs."""
        parts = self.todos(task)
        bodies = {part.begin: list(dict.fromkeys(self._lazy_bodies(part))) for part in parts}
        answers = {}
        for index in range(max(map(len, bodies.values()), default=0)):
            chosen = {at: [lines[min(index, len(lines) - 1)]] for at, lines in bodies.items()}
            label = " / ".join(dict.fromkeys(body for (body,) in chosen.values()))
            answers[label] = self.solution.filled(chosen)
        return answers

    def _owners(self, path: list[str]) -> list[str]:
        for name in reversed(path):
            if found := [task for task in self.names if _last(task) == name]:
                return found
        return []

    def _reach(self, name: str) -> set[str]:
        """The names that the code called `name` uses, directly or through other code."""
        reached, waiting = set(), {name}
        while waiting:
            reached |= waiting
            waiting = {word for name in waiting for word in self._mentions.get(name, ())} - reached
        return reached

    def _lazy_bodies(self, part: Part) -> Iterator[str]:
        function, tree = part.function, self.solution.tree
        assert function
        yield "pass"
        # The grader takes a bare `pass` for a task still to do, and may run no check on it.
        yield "return None"
        if function.name == "__init__":
            return
        returns = ast.unparse(function.returns) if function.returns else " ".join(_CONSTANTS)
        members = {name: [f"{name}.{m}" for m in found] for name, found in enums(tree).items()}
        outer = returns
        while (shorter := re.sub(r"\[[^][]*\]", "", outer)) != outer:
            outer = shorter
        for kind in re.findall(r"\w+", outer):
            yield from (f"return {value}" for value in (_CONSTANTS | members).get(kind, []))
        # Whatever the solution returns without looking at its input is a lazy answer too.
        known = {name for statement in tree.body for name in defines(statement)} | {*dir(builtins)}
        local = {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)}
        local |= {
            node.id
            for node in ast.walk(function)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        }
        for node in part.walk():
            if isinstance(node, ast.Return) and [node] != part.statements:
                names = {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
                if node.value and names <= known - local:
                    yield ast.unparse(node)
        arguments = [*function.args.posonlyargs, *function.args.args, *function.args.kwonlyargs]
        inputs = [argument for argument in arguments if argument.arg not in ("self", "cls")]
        for argument in inputs:
            kind = ast.unparse(argument.annotation) if argument.annotation else returns
            if argument is inputs[0] or kind == returns:
                yield f"return {argument.arg}"


def _last(task: str) -> str:
    return task.rpartition(".")[2]
