"""Joining a notebook's cells into the one module that the same work would be in a `.py` file.

Cells are told apart by what they define, never by their metadata. Nothing here runs them.
"""

import ast
import builtins
import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.answers.cells import Cell, python_of
from pytest_agentlab.answers.functions import Function, Part, functions, is_empty
from pytest_agentlab.answers.statements import (
    Statement,
    binders,
    code_of,
    dedented,
    in_working_order,
    origins,
    parse,
    reach,
    shapers,
    split,
)
from pytest_agentlab.answers.syntax import explain_syntax
from pytest_agentlab.basics.errors import InputError

GIVEN = "the code as handed out"  # the place of lines that no cell supplied
LEFT_OUT = "# left out: "  # heads the lines of an answer cell that could not count
HANDLE = "lab"  # what a notebook calls its check and plot cells on
_MOST_CODE, _MOST_STATEMENTS = 1 << 20, 2000
_FOR_SHOW = re.compile(
    r"(pytest_agentlab\.notebook|\w+_checks\.replay"
    r"|matplotlib|pylab|seaborn|plotly|IPython|ipywidgets|google\.colab)\b"
)
_KERNEL_NAMES = {HANDLE, "display", "get_ipython", "In", "Out", "_", "__", "___"}
_DISPLAY = "def display(*objects, **options): print(*objects)"
_DEFINES = re.compile(r"^[ \t]*(?:async +)?def +(\w+) *\(", re.MULTILINE)
_FENCED = re.compile(r"(?<=\n)[ \t]*```.*?\n[ \t]*```", re.DOTALL)


def join(path: str, cells: list[Cell], stub: str, sha256: str, *, saved: bool = True) -> Answer:
    """`saved` is False for the cells that a kernel has run so far, where gaps are normal."""
    answer = Answer(path, "", sha256)
    if sum(len(cell.source) for cell in cells if cell.kind == "code") > _MOST_CODE:
        raise InputError(f"{answer.name} holds over {_MOST_CODE >> 20} MB of code")
    joiner = _Joiner(answer, stub, saved)
    try:
        lines = list(joiner.lines(cells))
    except RecursionError:
        raise InputError(f"{answer.name} holds code that is nested too deeply to read") from None
    source = "".join(f"{line}\n" for line, _ in lines)
    return replace(answer, source=source, places=[place for _, place in lines])


@lru_cache(maxsize=16)
def _given(stub: str) -> list[Statement]:
    return split(stub, GIVEN)


@lru_cache(maxsize=16)
def _given_parts(stub: str) -> list[Part]:
    return list(functions([each.node for each in _given(stub)]))


@lru_cache(maxsize=64)
def _statements_in(code: str, label: str) -> list[Statement]:
    """Remembered, since a class's notebooks share most of their cells."""
    with warnings.catch_warnings(action="ignore"):
        compile(code, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, True)
    return split(code, label)


class _Joiner:
    def __init__(self, answer: Answer, stub: str, saved: bool) -> None:
        self._notes, self._review, self._saved = answer.notes, answer.review, saved
        self._file, self._stub, self._given = answer.name, stub, _given(stub)
        self._parts = _given_parts(stub)
        self._todo = [part for part in self._parts if part.todo]
        self._names = {each.name for each in self._given if each.name}
        self._statements: list[Statement] = []
        self._uncounted: list[Cell] = []
        self._repeated: dict[tuple[str, str], list[str]] = {}  # names, by their two cells

    def lines(self, cells: list[Cell]) -> Iterator[tuple[str, str]]:
        for cell in cells:
            self._read(cell)
        if len(self._statements) > _MOST_STATEMENTS:
            raise InputError(f"{self._file} holds over {_MOST_STATEMENTS} top-level statements")
        methods = self._find_methods()
        self._keep_last_definitions(methods)
        self._restore(methods)
        for part in self._parts:
            if len(part.path) == 2:
                self._attach(part, [each for each, of in methods.items() if of is part])
        self._drop_what_is_for_show()
        self._find_other_repeats()
        self._notes += [self._twice(names, *cells) for cells, names in self._repeated.items()]
        futures_first = sorted(self._statements, key=lambda each: not _is_future(each))
        for statement in in_working_order(futures_first):
            yield from zip(statement.lines, statement.places, strict=True)
        for cell in self._uncounted:
            yield from ((LEFT_OUT + f"def {name}", cell.label) for name in self._tasks_in(cell))
            if cell.kind != "code" and not self._is_written(self._tasks_in(cell)):
                self._flag(
                    f"{cell.label} holds {', '.join(self._tasks_in(cell))}, but it is {cell.kind}, "
                    "so it was not graded. Make it a plain code cell again."
                )

    def _flag(self, text: str) -> None:
        self._notes.append(text)
        self._review.append(text)

    def _read(self, cell: Cell) -> None:
        code = python_of(cell.source) if cell.kind == "code" else None
        if code is None:
            kind = {"code": "under a %% magic", "markdown": "Markdown"}.get(cell.kind, "raw text")
            cell = Cell(cell.label, _FENCED.sub("", cell.source), kind)
        else:
            try:
                self._statements += _statements_in(code, cell.label)
                return
            except SyntaxError as error:
                self._unreadable(cell, code, error)
            except (ValueError, RecursionError, MemoryError):
                self._notes.append(f"Python cannot read {cell.label}, so it was left out.")
        if self._tasks_in(cell):
            self._uncounted.append(cell)

    def _unreadable(self, cell: Cell, code: str, error: SyntaxError) -> None:
        if "__future__" in error.msg:  # IPython takes these anywhere in a cell
            self._statements += split(code, cell.label)
            return
        places = [f"{cell.label}, line {number + 1}" for number in range(code.count("\n") + 2)]
        cause, _, line = explain_syntax(error, Answer("", code, "", places=places))[0].partition(
            "\n"
        )
        self._notes.append(f"{cause} The cell was left out.\n{line}")

    def _tasks_in(self, cell: Cell) -> list[str]:
        defined = _DEFINES.findall(cell.source)
        return list(dict.fromkeys(p.node.name for p in self._todo if p.node.name in defined))

    def _is_written(self, names: list[str]) -> bool:
        return set(names) <= {name for each in self._statements for name in self._written(each)}

    def _written(self, statement: Statement) -> set[str]:
        """The tasks' functions in it that are neither empty nor as handed out."""
        stubs = {code_of(part.node) for part in self._todo}
        found = [part.node for part in functions([statement.node])]
        written = {node.name for node in found if not is_empty(node) and code_of(node) not in stubs}
        return written & {part.node.name for part in self._todo}

    def _find_methods(self) -> dict[Statement, Part]:
        """The top-level functions that stand for methods. Their `Class.name = name` is dropped."""
        known = {part.path: part for part in self._parts if len(part.path) == 2}
        links: dict[Statement, Part] = {}
        for statement in self._statements:
            match statement.node:
                case ast.Assign([ast.Attribute(ast.Name(owner), name)], ast.Name(value)) if (
                    name == value and (owner, name) in known
                ):
                    links[statement] = known[owner, name]
        self._statements = [each for each in self._statements if each not in links]
        called = {name for each in self._statements for name in each.uses - each.needs - each.binds}
        methods = {}
        for statement in self._statements:
            if not isinstance(node := statement.node, Function):
                continue
            linked = [(link.cell, p) for link, p in links.items() if p.node.name == node.name]
            found = [part for cell, part in linked if cell == statement.cell]
            if node.name not in self._names:
                found += [part for _, part in linked]
            if node.name not in called:  # if it is called, it is a helper with the same name
                found += self._methods_like(node)
            if found:
                methods[statement] = found[0]
        return methods

    def _methods_like(self, node: Function) -> list[Part]:
        """The methods with its name and first parameter, unless a function of the stub has them."""
        head = node.name, _arguments(node)[:1]
        alike = [p for p in self._parts if (p.node.name, _arguments(p.node)[:1]) == head]
        alike.sort(key=lambda part: _arguments(part.node) != _arguments(node))
        return alike if all(len(part.path) == 2 for part in alike) else []

    def _keep_last_definitions(self, methods: dict[Statement, Part]) -> None:
        """Drop what a later cell defines again, so that nothing keeps hold of the old one."""
        last: dict[str, Statement] = {}
        dropped = set()
        for statement in self._statements:
            if isinstance(statement.node, ast.Assign) and isinstance(
                statement.node.value, ast.Name
            ):
                last.pop(statement.node.value.id, None)  # `old = name` keeps that definition
            if statement.name in self._names and statement not in methods:
                old = last.get(name := statement.name)
                if old and old.cell != statement.cell and name not in statement.needs:
                    dropped.add(old)
                    self._superseded(name, old, statement)
                last[name] = statement
        self._statements = [each for each in self._statements if each not in dropped]

    def _superseded(self, name: str, old: Statement, new: Statement) -> None:
        if self._saved and self._written(old) - self._written(new):
            twice = self._twice([name], old.cell, new.cell)
            self._flag(f"{twice} It lacks what the earlier one had.")
        elif self._saved or old.lines != new.lines:
            self._repeated.setdefault((old.cell, new.cell), []).append(name)

    def _find_other_repeats(self) -> None:
        """Helpers and values that are defined twice. Both definitions stay, as in a file."""
        needed = self._needed(shapers(self._statements))
        given = {tuple(each.lines) for each in self._given}
        for name, found in binders(self._statements).items():
            for old, new in pairwise(found):
                # A scratch variable that no task uses cannot change a grade.
                matters = name in needed or (old.name and new.name)
                handed_out = {tuple(old.lines), tuple(new.lines)} <= given
                if matters and not handed_out and _replaces(name, old, new):
                    names = self._repeated.setdefault((old.cell, new.cell), [])
                    if name not in names:
                        names.append(name)

    def _twice(self, names: list[str], first: str, last: str) -> str:
        listed = ", ".join(sorted(names))
        subject = f"{listed} are defined" if len(names) > 1 else f"{listed} is defined"
        if first == last:
            return f"{subject} twice in {first}; the lower one counts."
        both = f"{subject} in {first} and again in {last}"
        if self._saved:
            return f"{both}; the lower one counts."
        return f"{both}. Here the one that you ran last counts; in the saved file, the lower one."

    def _needed(self, shaped: dict[str, list[Statement]]) -> set[str]:
        """The names that the lab's own code leads to."""
        return reach([name for each in self._given for name in each.binds], shaped)

    def _restore(self, methods: dict[Statement, Part]) -> None:
        """Take from the stub whatever no cell defines."""
        bound = binders(each for each in self._statements if each not in methods).keys()
        missing = [each for each in self._given if each.binds - bound]
        # What the stub does to a restored name, such as filling a table, comes back with it.
        names = binders(missing).keys() - bound
        missing = [g for g in self._given if g in missing or (not g.binds and g.needs & names)]
        self._statements[:0] = missing
        named = {name for cell in self._uncounted for name in self._tasks_in(cell)}
        gone = [each.name for each in missing if each.name and each.name not in named]
        if gone and self._saved:
            self._notes.append(f"No cell defines {', '.join(gone)}; taken as handed out.")

    def _attach(self, part: Part, cells: list[Statement]) -> None:
        """Put the one definition of a method that counts into its class."""
        owner, name = part.path
        classes = [each for each in self._statements if each.name == owner]
        inside = [c for c in classes if any(p.path == part.path for p in functions([c.node]))]
        for old in cells[:-1]:
            self._superseded(name, old, cells[-1])
        chosen = cells[-1] if cells else None
        if chosen and inside:
            both = sorted([inside[-1], chosen], key=self._statements.index)
            if name in self._written(chosen) & self._written(inside[-1]):
                self._repeated.setdefault((both[0].cell, both[1].cell), []).append(name)
                chosen = chosen if both[1] is chosen else None
            elif name in self._written(inside[-1]):
                chosen = None
        if not cells and not inside and part.todo:
            chosen = split("\n".join(dedented(self._stub.split("\n"), part.node)), GIVEN)[0]
            self._statements.insert(0, chosen)
        self._statements = [s for s in self._statements if s is chosen or s not in cells]
        if chosen is None or not classes:
            return
        at = self._statements.index(chosen)
        if self._needs_its_class(chosen) and (merged := _with_method(classes[-1], chosen)):
            self._statements[self._statements.index(classes[-1])] = merged
            del self._statements[at]
        else:
            link = split(f"{owner}.{name} = {name}", chosen.cell)[0]
            self._statements.insert(at + 1, replace(link, places=chosen.places[:1]))

    def _needs_its_class(self, method: Statement) -> bool:
        """Whether it would mean something else, or hide another name, outside the class body."""
        name = method.name
        if hasattr(builtins, name) or any(name in each.binds for each in self._given):
            return True
        if sum(part.node.name == name for part in self._parts) > 1:
            return True
        return bool(re.search(r"\bsuper\b|\b__\w|\A@", "\n".join(method.lines)))

    def _drop_what_is_for_show(self) -> None:
        """Leave out checks, plots and top-level awaits, unless the lab's own code needs them."""
        bound = binders(self._statements)
        shaped = shapers(self._statements)
        needed = self._needed(shaped)
        kept = {each for name in needed for each in shaped.get(name, [])}
        for_show = _KERNEL_NAMES - bound.keys()
        if any(map(_only_for_show, bound.get("*", []))):
            # What a star import gives cannot be listed: it is any name that nothing else defines.
            used = {name for each in self._statements for name in each.uses}
            for_show |= used - bound.keys() - vars(builtins).keys()
        dropped: set[Statement] = set()
        while found := [
            each
            for each in self._statements
            if each not in dropped
            and each not in kept
            and (each.uses & for_show or _only_for_show(each))
        ]:
            dropped.update(found)
            for_show |= {n for each in found for n in each.binds if dropped.issuperset(bound[n])}
        self._statements = [each for each in self._statements if each not in dropped]
        if "display" in needed:  # even if it is imported, as the grader may have no IPython
            self._statements[:0] = split(_DISPLAY, GIVEN)


def _replaces(name: str, old: Statement, new: Statement) -> bool:
    """Whether `new` gives the name another meaning, and does not build on the old one."""
    if name in new.needs or name in ("_", "*"):
        return False
    if old.cell == new.cell:  # variables change within a cell, and overloads share a name
        return bool(old.name and new.name) and not getattr(old.node, "decorator_list", None)
    origin = origins(old.node).get(name)
    return origin is None or origin != origins(new.node).get(name)


def _arguments(node: Function) -> list[str]:
    return [arg.arg for arg in node.args.posonlyargs + node.args.args]


def _is_future(statement: Statement) -> bool:
    return isinstance(statement.node, ast.ImportFrom) and statement.node.module == "__future__"


def _only_for_show(statement: Statement) -> bool:
    match statement.node:
        case ast.Import(names):
            return all(_FOR_SHOW.match(alias.name) for alias in names)
        case ast.ImportFrom(module, names):
            return all(_FOR_SHOW.match(f"{module}.{alias.name}") for alias in names)
        case node:
            return bool(re.search(r"await|async", "".join(statement.lines))) and _awaits(node)


def _awaits(node: ast.AST) -> bool:
    if isinstance(node, ast.Await | ast.AsyncFor | ast.AsyncWith) or getattr(
        node, "is_async", False
    ):
        return True
    return not isinstance(node, Function) and any(map(_awaits, ast.iter_child_nodes(node)))


def _with_method(owner: Statement, method: Statement) -> Statement | None:
    """The class with the method as its last member."""
    margin = next((m[0] for line in owner.lines if (m := re.match(r"[ \t]+(?=\S)", line))), "")
    if isinstance(owner.node, ast.ClassDef):
        margin = margin[:1] * owner.node.body[-1].col_offset
    lines = owner.lines + method.indented(margin)
    try:
        (node,) = parse("\n".join(lines)).body
    except (SyntaxError, ValueError):  # the class is on one line
        return None
    return Statement(node, lines, owner.places + method.places, owner.cell)
