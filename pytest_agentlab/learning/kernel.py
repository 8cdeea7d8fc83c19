"""What a notebook's kernel has run. Its cells are the answer that a check cell grades."""

import ast
import hashlib
import os
import re
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.answers.cells import Cell, python_of
from pytest_agentlab.answers.finding import with_own_files
from pytest_agentlab.answers.functions import functions, is_empty
from pytest_agentlab.answers.notebooks import join
from pytest_agentlab.answers.statements import parse
from pytest_agentlab.basics.course import Lab

_DEFINED = re.compile(r"^(?:async +def|def|class) +(\w+)", re.MULTILINE)


def shell() -> Any:
    """IPython's shell, or None outside IPython."""
    ipython = sys.modules.get("IPython")
    return ipython.get_ipython() if ipython else None


@cache
def history() -> "History":
    return History(shell())


def notebook_path() -> Path | None:
    """This notebook's file, if Jupyter or VS Code has named it and it is still there."""
    names = shell().user_ns
    for name in (
        names.get("__vsc_ipynb_file__"),
        names.get("__session__"),
        os.environ.get("JPY_SESSION_NAME"),
    ):
        if isinstance(name, str) and name.endswith(".ipynb") and Path(name).is_file():
            return Path(name).resolve()
    return None


def answer_of(lab: Lab, cells: list[Cell]) -> Answer:
    sha256 = hashlib.sha256(ascii(cells).encode()).hexdigest()
    path = notebook_path() or lab.notebook_path
    return with_own_files(join(str(path), cells, lab.stub, sha256, saved=False), path, lab)


class History:
    """The cells that the kernel has run, each as it was last run, in the order of those runs."""

    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._runs: dict[object, Cell] = {}
        self.deleted: list[Cell] = []  # run, and then deleted or cut
        self._methods: dict[tuple[str, str], object] = {}  # to put back after the running cell
        for number, source in enumerate(shell.history_manager.input_hist_raw):
            self._add(None, number, source)
        shell.events.register("pre_run_cell", self._starting)
        shell.events.register("post_run_cell", self._finished)

    @property
    def cells(self) -> list[Cell]:
        return list(self._runs.values())

    def _starting(self, info: Any) -> None:
        with suppress(AttributeError, LookupError, TypeError):  # only JupyterLab tells of these
            for cell_id in self._shell.get_parent()["metadata"]["deletedCells"]:
                if cell_id in self._runs:
                    self.deleted.append(self._runs.pop(cell_id))
        if info.store_history:
            number = len(self._shell.history_manager.input_hist_raw)
            self._add(getattr(info, "cell_id", None), number, info.raw_cell)
            self._methods = self._methods_at_risk(info.raw_cell)

    def _finished(self, _result: Any) -> None:
        for (owner, name), method in self._methods.items():
            with suppress(LookupError, AttributeError, TypeError):
                setattr(self._shell.user_ns[owner], name, method)
        self._methods = {}

    def _add(self, cell_id: str | None, number: int, source: str) -> None:
        # Without an id, a cell is known by what it defines.
        likeness = tuple(_DEFINED.findall(source)) or (None, source.strip())
        self._runs.pop(likeness, None)
        self._runs.pop(cell_id, None)
        self._runs[cell_id or likeness] = Cell(f"cell [{number}]", source)

    def _methods_at_risk(self, source: str) -> dict[tuple[str, str], object]:
        """The methods that other cells gave to the classes which `source` is about to replace."""
        body = _statements(source)
        owners = {node.name for node in body if isinstance(node, ast.ClassDef)}
        if not owners:
            return {}
        written = {part.path for part in functions(body) if not is_empty(part.node)}
        linked = {link for cell in self.cells for link in _links(_statements(cell.source))}
        found = {}
        for owner, name in linked - written - _links(body):
            old = self._shell.user_ns.get(owner)
            if owner in owners and isinstance(old, type) and name in vars(old):
                found[owner, name] = vars(old)[name]
        return found


def _statements(source: str) -> list[ast.stmt]:
    try:
        return parse(python_of(source) or "").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def _links(body: list[ast.stmt]) -> set[tuple[str, str]]:
    """The class and the method of each `Class.method = function`."""
    found = set()
    for node in body:
        match node:
            case ast.Assign([ast.Attribute(ast.Name(owner), name)], ast.Name()):
                found.add((owner, name))
    return found
