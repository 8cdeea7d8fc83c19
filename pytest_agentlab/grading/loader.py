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
from pytest_agentlab.answers.functions import Function, Part, module_parts
from pytest_agentlab.answers.own_files import name_is_taken
from pytest_agentlab.answers.syntax import cause_of, explain_module_syntax, explain_syntax
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.grading.explain import answer_lines, describe
from pytest_agentlab.grading.imports import is_installed
from pytest_agentlab.grading.own_modules import PACKAGE, Importer, redirect_imports
from pytest_agentlab.grading.probe import NAME, Probe
from pytest_agentlab.grading.verdicts import Verdict, left_out

MODULE = "agentlab_answer"
# Once this many lines have hung or crashed, only imports and definitions are still run.
_MOST_SKIPPED = 3
_MOST_NOTES = 5


@dataclass
class Loaded:
    module: ModuleType
    parts: dict[str, list[Part]]  # the stubs' functions for each task
    probe: Probe = field(default_factory=Probe)
    notes: list[str] = field(default_factory=list)
    unreadable: Verdict | None = None  # what every check gets, after a syntax error


def load(
    answer: Answer,
    lab: Lab,
    parts: dict[str, list[Part]],
    folder: Path,
    *,
    skip: Collection[int] = (),
    starting: Callable[[int, int], None] = lambda *_: None,
) -> Loaded:
    """Run the answer's statements, except those whose index is in `skip`.

    `parts` are the stub's functions for each task. `starting` is told each index and line.
    The answer seems to lie in `folder`, which has copies of its data.
    """
    loaded = Loaded(ModuleType(MODULE), parts | module_parts(lab.module_stubs, parts))
    # With the real path, `cwd=Path(__file__).parent` would run git in the learner's own checkout.
    loaded.module.__file__ = str(folder / f"{MODULE}.py")
    vars(loaded.module)[NAME] = loaded.probe
    sys.modules[MODULE] = loaded.module  # dataclasses look their module up
    linecache.cache[answer.path] = (0, None, answer.source.splitlines(True), answer.path)
    try:
        own = _offer_modules(answer, lab, folder, loaded) if answer.modules else set()
        statements = _compile(answer, own, loaded)
    except SyntaxError as error:
        message, line = explain_syntax(error, answer)
        loaded.unreadable = Verdict("failed", message, line=line)
    except (ValueError, RecursionError, MemoryError) as error:
        message = f"Python cannot read {answer.name}: {describe(error)}"
        loaded.unreadable = Verdict("failed", message)
    if loaded.unreadable:
        loaded.notes.append(loaded.unreadable.message)
        return loaded
    statements += _handed_out_imports(answer, lab)
    for index, (node, code) in enumerate(statements):
        if index in skip or (len(skip) >= _MOST_SKIPPED and index > max(skip) and _is_demo(node)):
            continue
        starting(index, node.lineno)
        try:
            exec(code, vars(loaded.module))
        except BaseException as error:
            if len(loaded.notes) < _MOST_NOTES:
                inner = [n for n in answer_lines(error, answer) if answer.is_in_module(n)]
                line = inner[-1] if inner else node.lineno
                loaded.notes.append(left_out(answer, line, describe(error)))
    return loaded


def _offer_modules(answer: Answer, lab: Lab, folder: Path, loaded: Loaded) -> set[str]:
    """Make the answer's own modules ready for import, and return their top-level names."""
    entries = {path.partition("/")[0] for path in answer.modules}
    taken = {entry for entry in entries if is_installed(entry.removesuffix(".py"), lab.course)}
    loaded.notes += map(name_is_taken, sorted(taken))
    own = {entry.removesuffix(".py") for entry in entries - taken}
    main = lab.answer_name.removesuffix(".py")
    compiled: dict[str, CodeType | ImportError] = {}
    for name, source in answer.modules.items():
        path = answer.path_of(name)
        linecache.cache[path] = (0, None, source.splitlines(True), path)
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(source, "<answer>")
                redirect_imports(tree, own | {main})
                loaded.probe.plant(tree, loaded.parts, answer.offsets[path])
                compiled[name] = compile(tree, path, "exec", 0, True, 0)
        except SyntaxError as error:
            loaded.notes.append(explain_module_syntax(error, name, source))
            compiled[name] = ImportError(f"{name} has a syntax error in line {error.lineno or 1}")
    Importer(compiled, folder, {NAME: loaded.probe}).install()
    sys.modules[f"{PACKAGE}.{main}"] = loaded.module  # for a module that imports the main file
    return own


def _handed_out_imports(answer: Answer, lab: Lab) -> list[tuple[ast.stmt, CodeType]]:
    """Checks reach a further file to edit as `lab.NAME`, however the main file imports it."""
    found = []
    for name in sorted(lab.module_stubs.keys() & answer.modules.keys()):
        module = name.removesuffix(".py")
        tree = ast.parse(f"if {module!r} not in globals(): import {PACKAGE}.{module} as {module}")
        ast.increment_lineno(tree, answer.offsets[answer.path_of(name)])
        found.append((tree.body[0], compile(tree, answer.path, "exec")))
    return found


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


def _compile(answer: Answer, own: set[str], loaded: Loaded) -> list[tuple[ast.stmt, CodeType]]:
    statements, flags = [], 0
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(answer.source, "<answer>")
        if own:
            redirect_imports(tree, own)
        loaded.probe.plant(tree, loaded.parts)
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
