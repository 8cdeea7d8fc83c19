"""Loading an answer one top-level statement at a time, so that a bad line costs only itself."""

import __future__

import ast
import linecache
import sys
import warnings
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType, ModuleType

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.answers.functions import Function, Part
from pytest_agentlab.answers.syntax import cause_of, explain_syntax
from pytest_agentlab.grading.explain import describe
from pytest_agentlab.grading.probe import NAME, Probe
from pytest_agentlab.grading.verdicts import Verdict, left_out

MODULE = "agentlab_answer"
# Once this many lines have hung or crashed, only imports and definitions are still run.
_MOST_SKIPPED = 3
_MOST_NOTES = 5


@dataclass
class Loaded:
    module: ModuleType
    probe: Probe = field(default_factory=Probe)
    notes: list[str] = field(default_factory=list)
    unreadable: Verdict | None = None  # what every check gets, after a syntax error


def load(
    answer: Answer,
    parts: dict[str, list[Part]],
    *,
    skip: Collection[int] = (),
    starting: Callable[[int, int], None] = lambda *_: None,
) -> Loaded:
    """Run the answer's statements, except those whose index is in `skip`.

    `parts` are the stub's functions for each task. `starting` is told each index and line.
    """
    loaded = Loaded(ModuleType(MODULE))
    # With the real path, `cwd=Path(__file__).parent` would run git in the learner's own checkout.
    loaded.module.__file__ = str(Path.cwd() / f"{MODULE}.py")
    vars(loaded.module)[NAME] = loaded.probe
    sys.modules[MODULE] = loaded.module  # dataclasses look their module up
    linecache.cache[answer.path] = (0, None, answer.source.splitlines(True), answer.path)
    try:
        statements = _compile(answer, parts, loaded)
    except SyntaxError as error:
        message, line = explain_syntax(error, answer)
        loaded.unreadable = Verdict("failed", message, line=line)
    except (ValueError, RecursionError, MemoryError) as error:
        message = f"Python cannot read {answer.name}: {describe(error)}"
        loaded.unreadable = Verdict("failed", message)
    if loaded.unreadable:
        loaded.notes.append(loaded.unreadable.message)
        return loaded
    for index, (node, code) in enumerate(statements):
        if index in skip or (len(skip) >= _MOST_SKIPPED and index > max(skip) and _is_demo(node)):
            continue
        starting(index, node.lineno)
        try:
            exec(code, vars(loaded.module))
        except BaseException as error:
            if len(loaded.notes) < _MOST_NOTES:
                loaded.notes.append(left_out(answer, node.lineno, describe(error)))
    return loaded


def _is_demo(node: ast.stmt) -> bool:
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return False
    return not isinstance(node, ast.Import | ast.ImportFrom | ast.ClassDef | Function)


def _one_import_each(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Split `import missing, math`, so that `math` is imported even if `missing` fails."""
    for node in body:
        if isinstance(node, ast.Import):
            yield from (ast.copy_location(ast.Import([alias]), node) for alias in node.names)
        else:
            yield node


def _compile(
    answer: Answer, parts: dict[str, list[Part]], loaded: Loaded
) -> list[tuple[ast.stmt, CodeType]]:
    statements, flags = [], 0
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(answer.source, "<answer>")
        loaded.probe.plant(tree, parts)
        for index, node in enumerate(_one_import_each(tree.body)):
            if index and isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                continue  # compiled alone, a stray string would become the module's docstring
            try:
                code = compile(ast.Module([node], []), answer.path, "exec", flags, True, 0)
            except SyntaxError as error:
                if answer.places is None:
                    raise
                loaded.notes.append(left_out(answer, error.lineno or node.lineno, cause_of(error)))
                continue
            flags |= code.co_flags & __future__.annotations.compiler_flag
            statements.append((node, code))
    return statements
