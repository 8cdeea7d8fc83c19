"""Right and wrong answers, each written as a few lines that are laid over the solution."""

import ast
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_agentlab.authoring.stubs import Solution
from pytest_agentlab.authoring.syntax import Definition, defines, is_filler, parse, walk_running
from pytest_agentlab.basics.encodings import read_text
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.text import cut


@dataclass(frozen=True)
class Overlay:
    source: str  # the whole answer
    breaks: list[str]  # the tasks that it is meant to fail
    rules: dict[str, list[int]]  # for each of those tasks, the numbered rules that it names

    @classmethod
    def read(cls, path: Path, solution: Solution) -> "Overlay":
        tree = parse(read_text(path), path)
        if not ast.get_docstring(tree):
            raise InputError(f"{path}: start with a docstring that says how this answer differs")
        rules = _broken_rules(_take(tree, "BREAKS", path) or [], path)
        answer = _replaced(solution, _take(tree, "REPLACE", path) or {}, path)
        _lay_over(answer.body, tree.body)
        source = ast.unparse(answer) + "\n"
        if source == ast.unparse(solution.tree) + "\n":
            raise InputError(f"{path}: this changes nothing in the solution")
        try:
            compile(source, path.name, "exec", dont_inherit=True)
        except SyntaxError as error:
            raise InputError(f"{path}: the answer is not Python ({error.msg})") from None
        return cls(source, list(rules), rules)


def _broken_rules(breaks: Any, path: Path) -> dict[str, list[int]]:
    if isinstance(breaks, dict):
        pairs = [(task, _as_list(numbers)) for task, numbers in breaks.items()]
    else:
        pairs = [(task, []) for task in _as_list(breaks)]
    for task, numbers in pairs:
        if not isinstance(task, str) or any(type(number) is not int for number in numbers):
            raise InputError(
                f"{path}: BREAKS must be a task's name, or a list of names, or name the rules "
                'by number, as in {"task": 2} or {"task": [2, 3]}'
            )
    return dict(pairs)


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _take(tree: ast.Module, name: str, path: Path) -> Any:
    """Remove the assignment to `name`, and return its value."""
    for statement in tree.body:
        if isinstance(statement, ast.Assign | ast.AnnAssign) and defines(statement) == {name}:
            tree.body.remove(statement)
            try:
                return ast.literal_eval(statement.value or "None")
            except (ValueError, TypeError):
                raise InputError(
                    f"{path}, line {statement.lineno}: {name} must be made of plain literals"
                ) from None
    return None


def _replaced(solution: Solution, changes: Any, path: Path) -> ast.Module:
    if not isinstance(changes, dict) or not all(
        isinstance(text, str) for pair in changes.items() for text in pair
    ):
        raise InputError(f'{path}: REPLACE must look like {{"old text": "new text"}}')
    source, limit = solution.source, len(solution.source)
    for old in changes:
        if (count := source.count(old)) != 1:
            raise InputError(
                f"{path}: REPLACE needs {cut(old, 60)!r} once in the solution, not {count} times"
            )
    for start, old in sorted(((source.index(old), old) for old in changes), reverse=True):
        if start + len(old) > limit:
            raise InputError(f"{path}: in REPLACE, {cut(old, 60)!r} overlaps another old text")
        source, limit = source[:start] + changes[old] + source[start + len(old) :], start
    try:
        return ast.parse(source)
    except SyntaxError as error:
        raise InputError(
            f"{path}: after REPLACE, `{(error.text or '').strip()}` is not Python ({error.msg})"
        ) from None


def _lay_over(body: list[ast.stmt], overlay: list[ast.stmt], in_class: bool = False) -> None:
    """Change `body`, a module's or a class's, in place."""
    originals, added = list(body), []
    for new in overlay:
        olds = [old for old in originals if defines(old) & defines(new)]
        if is_filler(new):
            continue
        if isinstance(new, ast.ImportFrom) and new.module == "__future__":
            after_docstring = 1 if is_filler(body[0]) else 0
            body.insert(after_docstring, new)
        elif not olds:
            added.append(new)
        elif isinstance(new, ast.ClassDef) and isinstance(old := olds[-1], ast.ClassDef):
            old.bases = new.bases or old.bases
            old.decorator_list = new.decorator_list or old.decorator_list
            _lay_over(old.body, new.body, in_class=True)
        else:
            # It goes after what it uses, and before what the solution computes from it.
            needs = defines(new) | _uses(new)
            body.insert(max(i for i, old in enumerate(body) if defines(old) & needs) + 1, new)
            if in_class or isinstance(new, Definition):
                body[:] = [statement for statement in body if statement not in olds]
    # The rest keeps its order and goes last, unless loading the answer needs it sooner.
    place = len(body)
    for new in reversed(added):
        place = min([place, *(i for i, user in enumerate(body) if _uses(user) & defines(new))])
        body.insert(place, new)


def _uses(statement: ast.stmt) -> set[str]:
    return {node.id for node in walk_running(statement) if isinstance(node, ast.Name)}
