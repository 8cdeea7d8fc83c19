"""What a notebook calls: `open_lab`, then `lab.check(...)`, `lab.plot(...)` and `lab.demo()`.

The kernel only remembers the cells that it has run. Their code is graded in another process, so
an endless loop cannot take the kernel with it. Outside IPython, all of this does nothing.
"""

import atexit
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

from pytest_agentlab.authoring.notebooks import file_of
from pytest_agentlab.basics.course import Lab, find_course, find_lab
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.language import N_, Catalogue, _, speaking, translate
from pytest_agentlab.learning import cards, demos, kernel
from pytest_agentlab.processes.client import Grader, open_grader
from pytest_agentlab.reports import plots, scorecard
from pytest_agentlab.reports.pictures import NoPicture, find_pictures
from pytest_agentlab.reports.svg import svg

__all__ = ["open_lab", "show"]


def open_lab(name: str) -> "OpenLab":
    """Get ready to check the lab called `name`, in the course that holds this notebook."""
    if kernel.shell() is None:
        return OpenLab(None)
    kernel.history()
    try:
        lab = find_lab(_course(), name)
    except InputError as error:
        print(f"{name} is not open: {error}")
        return OpenLab(None, f"{name} is not open: {error}")
    if str(lab.folder) not in sys.path:
        sys.path.append(str(lab.folder))  # for its helper modules, as when it is graded
    with _reported(lab, N_("The grader did not start:")):
        _grader(lab).warm_up()
    return OpenLab(lab)


def show(chart: plots.Chart) -> None:
    """Draw a chart under the cell."""
    if shell := kernel.shell():
        shown = {"image/svg+xml": svg(chart), "text/plain": f"Picture: {chart.title}"}
        shell.display_pub.publish(shown)


class OpenLab:
    def __init__(self, lab: Lab | None, problem: str = "") -> None:
        self._lab, self._problem = lab, problem

    def check(self, task: str | None = None) -> None:
        """Grade one task, or the whole lab, on the cells that have been run."""
        if lab := self._opened():
            with _reported(lab, N_("Not checked:")):
                card = cards.Checker(lab, _grader(lab), task).card()
                shown = {"text/html": scorecard.html(card), "text/plain": scorecard.text(card)}
                kernel.shell().display_pub.publish(shown)

    def plot(self, name: str) -> None:
        """Draw one of the lab's pictures from the cells that have been run."""
        if lab := self._opened():
            with _reported(lab, N_("No picture yet.")):
                show(_chart(lab, name))

    def demo(self, *arguments: str) -> None:
        """Run the lab's demo.py with the cells that have been run."""
        if lab := self._opened():
            with _reported(lab, N_("No demo:")):
                script = lab.folder / "demo.py"
                if not script.is_file():
                    raise InputError(f"{lab.id} has no {script.name}.")
                answer = kernel.answer_of(lab, kernel.history().cells)
                demos.run_python(lab, answer, [str(script), *arguments])

    def file(self, name: str) -> Path:
        """The path of a file that the lab's text mentions, such as `errors.jsonl`."""
        if self._lab is None:
            raise FileNotFoundError(self._problem or f"{name}: no lab is open outside IPython")
        if found := file_of(self._lab, name):
            return found
        raise FileNotFoundError(f"labs/{self._lab.id} has no single file called {name}")

    def _opened(self) -> Lab | None:
        if self._problem:
            print(self._problem)
        return self._lab


def _course() -> Path:
    """The course round the notebook's file. A cell may have changed the working folder."""
    notebook = kernel.notebook_path()
    for start in (notebook.parent if notebook else Path.cwd(), Path.cwd()):
        try:
            return find_course(start)
        except InputError:
            continue
    raise InputError(
        f"there is no labs/ folder in {Path.cwd()} or above it. "
        "Put this notebook in your course's notebooks/ folder, and open it from there."
    )


@contextmanager
def _reported(lab: Lab, heading: str) -> Iterator[None]:
    """Turn what may go wrong in a cell into one line. Speak the course's language."""
    with ExitStack() as stack:
        try:
            stack.enter_context(speaking(Catalogue.of([lab])))
            yield
        except (InputError, NoPicture) as error:
            print(_(heading), translate(str(error)))
        except KeyboardInterrupt:
            _grader(lab).close()  # it may be in the middle of a check
            print(_("Interrupted. Run the cell again when you are ready."))


def _chart(lab: Lab, name: str) -> plots.Chart:
    pictures = {picture.name: picture for picture in find_pictures(lab)}
    if name not in pictures:
        known = ", ".join(pictures) or "none"
        raise InputError(f"{lab.id} has no picture {name!r}; it has {known}.")
    answer, needed = kernel.answer_of(lab, kernel.history().cells), pictures[name].tasks
    result = cards.grade(_grader(lab), answer, needed)
    tasks = [task for task in result.tasks if task.id in needed]
    if missing := [task.id for task in tasks if task.status in ("todo", "blocked")]:
        raise NoPicture(_("Still to do: {tasks}.").format(tasks=", ".join(missing)))
    if stuck := [task.id for task in tasks if any(check.timed_out for check in task.checks)]:
        text = _("{task} runs out of time. Its check cell shows where.")
        raise NoPicture(text.format(task=stuck[0]))
    return _grader(lab).picture(name, answer)


@cache
def _grader(lab: Lab) -> Grader:
    grader = open_grader(lab)
    atexit.register(grader.close)
    return grader
