"""What a notebook calls: `open_lab`, then `lab.check(...)` and `lab.plot(...)`.

The kernel only remembers the cells that it has run. Their code is graded in another process, so
an endless loop cannot take the kernel with it. Outside IPython, all of this does nothing.
"""

import atexit
import base64
import hashlib
import importlib.util
import re
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.answers.cells import Cell
from pytest_agentlab.answers.notebooks import join
from pytest_agentlab.basics.course import Lab, find_course, find_lab
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.results import LabResult
from pytest_agentlab.processes.client import Grader, open_grader
from pytest_agentlab.reports import plots, scorecard
from pytest_agentlab.reports.pictures import NoPicture, find_pictures

__all__ = ["open_lab", "show"]

_DEFINED = re.compile(r"^(?:async +def|def|class) +(\w+)", re.MULTILINE)


def open_lab(name: str) -> "OpenLab":
    """Get ready to check the lab called `name`, in the course that holds this notebook."""
    if _shell() is None:
        return OpenLab(None)
    lab = find_lab(find_course(Path.cwd()), name)
    if str(lab.folder) not in sys.path:
        sys.path.append(str(lab.folder))  # for its helper modules, as when it is graded
    _history()
    _grader(lab).warm_up()
    return OpenLab(lab)


def show(chart: plots.Chart) -> None:
    """Draw a chart under the cell."""
    if importlib.util.find_spec("matplotlib") is None:
        print("Pictures need matplotlib: pip install matplotlib")
    elif shell := _shell():
        image = base64.b64encode(plots.png(chart)).decode()
        shell.display_pub.publish(
            {"image/png": image, "text/plain": f"Picture: {chart.title}"},
            {"image/png": {"width": plots.WIDTH}},
        )


class OpenLab:
    def __init__(self, lab: Lab | None) -> None:
        self._lab = lab

    def check(self, task: str | None = None) -> None:
        """Grade one task, or the whole lab, on the cells that have been run."""
        if self._lab is None:
            return
        try:
            result = _grade(self._lab, _answer(self._lab), [task] if task else None)
        except InputError as error:
            print(f"Not checked: {error}")
            return
        card = {
            "text/html": scorecard.html(result, task),
            "text/plain": scorecard.text(result, task),
        }
        _shell().display_pub.publish(card)

    def plot(self, name: str) -> None:
        """Draw one of the lab's pictures from the cells that have been run."""
        if self._lab is None:
            return
        try:
            show(_chart(self._lab, name))
        except (InputError, NoPicture) as error:
            print(f"No picture yet. {error}")


def _answer(lab: Lab) -> Answer:
    cells = _history().cells
    sha256 = hashlib.sha256(ascii(cells).encode()).hexdigest()
    return join(lab.notebook_path.name, cells, lab.stub, sha256, saved=False)


def _grade(lab: Lab, answer: Answer, tasks: list[str] | None) -> LabResult:
    result = _grader(lab).grade(answer, tasks, shrink=True)
    known = [task.id for task in result.tasks]
    if unknown := [task for task in tasks or () if task not in known]:
        raise InputError(f"{result.id} has no task {unknown[0]!r}; it has {', '.join(known)}.")
    return result


def _chart(lab: Lab, name: str) -> plots.Chart:
    pictures = {picture.name: picture for picture in find_pictures(lab)}
    if name not in pictures:
        known = ", ".join(pictures) or "none"
        raise InputError(f"{lab.id} has no picture {name!r}; it has {known}.")
    answer, needed = _answer(lab), pictures[name].tasks
    result = _grade(lab, answer, needed)
    tasks = [task for task in result.tasks if task.id in needed]
    if missing := [task.id for task in tasks if task.status in ("todo", "blocked")]:
        raise NoPicture(f"Still to do: {', '.join(missing)}.")
    if stuck := [task.id for task in tasks if any(check.timed_out for check in task.checks)]:
        raise NoPicture(f"{stuck[0]} runs out of time. Its check cell shows where.")
    return _grader(lab).picture(name, answer)


class _History:
    """The cells that the kernel has run, each as it was last run, in the order of those runs."""

    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._runs: dict[object, Cell] = {}
        for number, source in enumerate(shell.history_manager.input_hist_raw):
            self._add(None, number, source)
        shell.events.register("pre_run_cell", self._starting)

    @property
    def cells(self) -> list[Cell]:
        return list(self._runs.values())

    def _starting(self, info: Any) -> None:
        with suppress(AttributeError, LookupError, TypeError):  # only JupyterLab tells of these
            for deleted in self._shell.get_parent()["metadata"]["deletedCells"]:
                self._runs.pop(deleted, None)
        if info.store_history:
            number = len(self._shell.history_manager.input_hist_raw)
            self._add(getattr(info, "cell_id", None), number, info.raw_cell)

    def _add(self, cell_id: str | None, number: int, source: str) -> None:
        # Without an id, a cell is known by what it defines.
        likeness = tuple(_DEFINED.findall(source)) or (None, source.strip())
        self._runs.pop(likeness, None)
        self._runs.pop(cell_id, None)
        self._runs[cell_id or likeness] = Cell(f"cell [{number}]", source)


def _shell() -> Any:
    ipython = sys.modules.get("IPython")
    return ipython.get_ipython() if ipython else None


@cache
def _history() -> _History:
    return _History(_shell())


@cache
def _grader(lab: Lab) -> Grader:
    grader = open_grader(lab)
    atexit.register(grader.close)
    return grader
