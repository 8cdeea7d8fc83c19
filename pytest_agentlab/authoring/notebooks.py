"""A lab's notebook, from its handout and its stub; and the tour of the fixtures."""

import ast
import glob
import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import quote

from pytest_agentlab.answers.cells import PROSE, STAMP, digest, read_notebook
from pytest_agentlab.answers.functions import Part, functions, task_parts
from pytest_agentlab.answers.notebooks import HANDLE
from pytest_agentlab.answers.statements import Statement, dedented, first_line, split
from pytest_agentlab.authoring.files import prose
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.encodings import read_text
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.language import Catalogue, _, speaking, translate
from pytest_agentlab.basics.markdown import blocks, headings
from pytest_agentlab.reports.pictures import find_pictures

TOUR = "00_tour.ipynb"
_Cell = tuple[str, str]  # "markdown" or "code", and its source
_GIVEN = "# Given code. Run it as it is.\n"
_IMPORT = "from pytest_agentlab.notebook import open_lab"
_FILE = re.compile(r"`([\w./-]+\.\w+)`")
_CODE_OR_LINK = re.compile(
    r"`[^`\n]*`|(\]\(<?|\b(?:src|href)=\"|^\[[^\]\n]+\]: +<?)([^\s)>\"]+)", re.MULTILINE
)


def render(lab: Lab, stub: str) -> str:
    """The notebook as it is handed out. It is made of nothing that a learner may not see."""
    with speaking(Catalogue.of([lab], lab.language)):
        return _dumps(_cells(lab, stub))


def render_tour() -> str:
    source = prose("tour.md")
    cells, done = [], 0
    for block in blocks(source):
        if source.startswith("```python", block.start):
            cells += [("markdown", source[done : block.start]), ("code", block.text)]
            done = block.end
    return _dumps([*cells, ("markdown", source[done:])])


def is_worked(path: Path) -> bool:
    """Whether a notebook on disk may hold someone's work: changed code or notes, or damage."""
    if not path.exists():
        return False
    try:
        notebook = read_notebook(path.name, read_text(path))
    except InputError:
        return True
    return notebook.annotated or not notebook.untouched


def file_of(lab: Lab, name: str) -> Path | None:
    """The one file in the lab's folder whose path ends with `name`."""
    found = [
        path
        for path in lab.folder.rglob(glob.escape(posixpath.basename(name)) or ".")
        if path.as_posix().endswith(f"/{name}")
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(lab.folder).parts)
    ]
    if lab.folder / name in found:
        return lab.folder / name
    return found[0] if len(found) == 1 else None


def _cells(lab: Lab, stub: str) -> Iterator[_Cell]:
    handout, sections = lab.handout or f"# {lab.title}\n", _sections(lab)
    parts, code = task_parts(stub, sections), _Code(stub, sections)
    pictures = find_pictures(lab)
    for picture in pictures:
        if unknown := [task for task in picture.tasks if task not in sections]:
            raise InputError(f"{lab.id}: the picture {picture.name} names no task: {unknown[0]}")
    done = min((span[0] for span in sections.values()), default=len(handout))
    opening = f"open_lab({json.dumps(lab.id, ensure_ascii=False)})"
    yield from _text(lab, handout[:done], handle=f"{_IMPORT}\n\n{opening}")
    yield "markdown", _how().format(file=lab.answer_name)
    yield "code", f"{_IMPORT}\n\n{HANDLE} = {opening}"
    yield from code.given()
    for task, (_start, end) in sections.items():
        yield from _text(lab, handout[done:end] if end > done else "")
        if not lab.section(task):
            yield "markdown", f"## `{task}`"
        done = max(done, end)
        cells = list(code.cells_for(parts[task]))
        if not cells and (earlier := [f"`{part.name}`" for part in parts[task] if part.todo]):
            advice = _("Work on {names} above, run it, then check here.")
            cells = [("markdown", advice.format(names=", ".join(earlier)))]
        yield from cells
        yield "code", f"{HANDLE}.check({json.dumps(task, ensure_ascii=False)})"
        for picture in (each for each in pictures if each.tasks[0] == task):
            yield "markdown", translate(picture.caption)
            yield "code", f'{HANDLE}.plot("{picture.name}")'
    yield from code.cells_for(list(functions(ast.parse(stub).body)))  # TODOs that no task names
    if (lab.folder / "demo.py").is_file():
        yield "markdown", _("## The demo, with your code")
        yield "code", f"{HANDLE}.demo()"
    yield "markdown", _end().format(id=lab.id)
    yield "code", f"{HANDLE}.check()"
    yield from _text(lab, handout[done:])


def _how() -> str:
    return _("""\
## Working in this notebook

You can do the whole lab here, and leave `{file}` as it is. Run the two cells below once. Then, for
each task, replace its `TODO`, run its cell with Shift+Enter, and run the check cell under it. A
check grades the cells that you have run, saved or not. Add cells of your own wherever you like.

A link to one of the lab's files opens if Jupyter was started in the course's folder, the one that
holds `labs/`. In a cell, `lab.file(name)` gives such a file's path.""")


def _end() -> str:
    return _("""\
## Your score

This grades the whole lab. Save the notebook, and `pytest labs/{id}` grades it too.
It looks only at `notebooks/{id}.ipynb`, and not at a copy under another name.""")


def _sections(lab: Lab) -> dict[str, tuple[int, int]]:
    """Each task's span in the handout, in its order. The checks are read, not imported."""
    checks = "\n".join(read_text(path) for path in lab.check_files)
    tasks = re.findall(r"""\bmark\.task\(\s*["']([^"'\n]+)["']""", checks)
    found = [each for each in headings(lab.handout) if each.level > 1]
    for heading, following in zip(found, [*found[1:], None], strict=False):
        text = lab.handout[heading.start : following.start if following else None]
        names = heading.names
        if not set(names) & set(tasks):  # its marker may be made by a helper
            hinted = names if lab.hints_in(text) else []
            tasks += ([name for name in names if f'"{name}"' in checks] or hinted)[:1]
    return {task: lab.place(task)[::-1] for task in sorted(dict.fromkeys(tasks), key=lab.place)}


def _text(lab: Lab, text: str, handle: str = HANDLE) -> Iterator[_Cell]:
    """A part of the handout. A fence that only runs the demo becomes cells that do so."""
    command, done = re.compile(rf"python labs/{re.escape(lab.id)}/demo\.py((?: [\w-]+)*)"), 0
    for block in blocks(text):
        if block.kind != "fence" or block.nested:
            continue
        runs = [command.fullmatch(line) for line in block.text.strip().split("\n")]
        if all(runs):
            yield from _prose(lab, text[done : block.start])
            for run in filter(None, runs):
                yield "code", f"{handle}.demo({', '.join(map(json.dumps, run[1].split()))})"
            done = block.end
    yield from _prose(lab, text[done:])


def _prose(lab: Lab, text: str) -> Iterator[_Cell]:
    """A cell for each heading, with links to the lab's files that work from notebooks/."""
    fences = [range(block.start, block.end) for block in blocks(text) if block.kind == "fence"]

    def moved(found: re.Match[str]) -> str:
        if any(found.start() in fence for fence in fences):
            return found[0]
        if not found[1]:
            in_link = re.search(r"\[[^\]\n]*\Z", text[: found.start()])
            return found[0] if in_link else _linked(lab, found[0])
        if re.match(r"[a-zA-Z][\w+.-]*:|[#/]", found[2]):
            return found[0]
        return found[1] + posixpath.normpath(f"../labs/{lab.id}/{found[2]}")

    linked = _CODE_OR_LINK.sub(moved, text)
    starts = [0, *(each.start for each in headings(linked) if each.level > 1)]
    for start, end in zip(starts, [*starts[1:], len(linked)], strict=True):
        yield "markdown", linked[start:end]


def _linked(lab: Lab, code: str) -> str:
    """A name in backticks, as a link if it is a file of the lab. The notebook replaces the stub."""
    named = _FILE.fullmatch(code)
    path = file_of(lab, named[1]) if named else None
    if path is None or path == lab.answer_path:
        return code
    return f"[{code}](../{quote(path.relative_to(lab.course).as_posix())})"


class _Code:
    """Deals the stub out into cells, each after the ones that it needs in order to run."""

    def __init__(self, stub: str, tasks: Iterable[str]) -> None:
        self._lines = stub.split("\n")
        self._texts: dict[Statement, str] = {}  # what is still to be dealt out
        self._answers: dict[tuple[str, ...], Statement] = {}  # by the path of a TODO function
        end = 0
        for statement in split(stub, ""):
            start, end = end, statement.node.end_lineno or end
            if not _only_for_a_file(statement.node):
                self._add(statement, start, end, tasks)

    def _add(self, statement: Statement, start: int, end: int, tasks: Iterable[str]) -> None:
        todo = [part for part in functions([statement.node]) if part.todo]
        lines = dict(enumerate(self._lines[start:end], start + 1))
        methods = {p.path: split("\n".join(dedented(self._lines, p.node)), "")[0] for p in todo}
        members = {name for each in _members(statement) for name in each.binds}
        apart = statement.name not in tasks and all(
            len(part.path) == 2
            and part.node.body[0].lineno > part.node.lineno
            and not methods[part.path].needs & members
            for part in todo
        )
        for part in todo:
            self._answers[part.path] = methods[part.path] if apart else statement
            if apart:
                self._take_out(part, methods[part.path], lines)
        self._texts[statement] = "\n".join(lines.values())

    def _take_out(self, part: Part, method: Statement, lines: dict[int, str]) -> None:
        """Give a method a cell of its own, and leave its signature in the class."""
        owner, name = part.path
        method.needs.add(owner)
        method.binds.clear()
        self._texts[method] = "\n".join([*method.lines, "", "", f"{owner}.{name} = {name}"])
        start = first_line(part.node.body[0])
        while self._lines[start - 2].lstrip().startswith("#"):
            start -= 1
        body = range(start, (part.node.end_lineno or 0) + 1)
        for number in body[1:]:
            del lines[number]
        margin = " " * part.node.body[0].col_offset
        lines[body[0]] = f"{margin}raise NotImplementedError  # you write it in a cell below"

    def given(self) -> Iterator[_Cell]:
        """One cell of all the given code that can run by now."""
        ready = []
        for statement in list(self._texts):
            if statement not in self._answers.values() and not self._waits_for(statement):
                ready.append(self._texts.pop(statement))
        if ready:
            yield "code", _GIVEN + "\n".join(ready).strip("\n")

    def cells_for(self, parts: list[Part]) -> Iterator[_Cell]:
        for part in parts:
            if part.path in self._answers:
                yield from self._deal(self._answers[part.path])
        yield from self.given()

    def _deal(self, statement: Statement) -> Iterator[_Cell]:
        if statement in self._texts:
            needed, text = self._waits_for(statement), self._texts.pop(statement)
            for other in needed:
                yield from self._deal(other)
            yield "code", text if statement in self._answers.values() else _GIVEN + text.strip("\n")

    def _waits_for(self, statement: Statement) -> list[Statement]:
        is_method = not statement.binds and statement.name
        return [
            other
            for other in self._texts
            if other.binds & statement.needs
            and (is_method or other.node.lineno < statement.node.lineno)
        ]


def _members(statement: Statement) -> Iterator[Statement]:
    if isinstance(statement.node, ast.ClassDef):
        yield from (Statement(node, [], [], "") for node in statement.node.body)


def _only_for_a_file(node: ast.stmt) -> bool:
    """The module's docstring, and its `if __name__ == "__main__":` block."""
    if isinstance(node, ast.If):
        return ast.unparse(node.test) == "__name__ == '__main__'"
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _dumps(cells: Iterable[_Cell]) -> str:
    import nbformat

    trimmed = [(kind, text.strip("\n")) for kind, text in cells if text.strip()]
    made: list[dict[str, object]] = []
    for number, (kind, source) in enumerate(trimmed, 1):
        cell = {"cell_type": kind, "id": f"cell-{number}", "metadata": {}, "source": source}
        made.append(cell | ({"execution_count": None, "outputs": []} if kind == "code" else {}))
    metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
        STAMP: digest(source for kind, source in trimmed if kind == "code"),
        PROSE: digest(source for kind, source in trimmed if kind != "code"),
    }
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": made}
    return f"{nbformat.v4.writes(nbformat.from_dict(notebook))}\n"  # type: ignore[no-untyped-call]
