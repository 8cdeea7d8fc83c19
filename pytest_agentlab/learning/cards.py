"""What a check cell reports: the grade of the cells that were run, beside that of the saved file.

Only a saved file is handed in, so the card never shows the one without looking at the other.
"""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.answers.cells import read_notebook
from pytest_agentlab.answers.finding import is_worked, own_answer, read_answer
from pytest_agentlab.answers.functions import task_parts
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.encodings import decode
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.language import _
from pytest_agentlab.basics.results import LabResult
from pytest_agentlab.learning import kernel
from pytest_agentlab.learning.differences import Version, names_in, reasons
from pytest_agentlab.processes.client import Grader
from pytest_agentlab.reports.scorecard import Card, Mismatch


def grade(grader: Grader, answer: Answer, tasks: list[str] | None) -> LabResult:
    result = grader.grade(answer, tasks, shrink=True)
    known = [task.id for task in result.tasks]
    if unknown := [task for task in tasks or () if task not in known]:
        raise InputError(f"{result.id} has no task {unknown[0]!r}; it has {', '.join(known)}.")
    return result


class Checker:
    """Makes one card, for one task or for the whole lab."""

    def __init__(self, lab: Lab, grader: Grader, task: str | None) -> None:
        self._lab, self._grader, self._task = lab, grader, task
        self._tasks = [task] if task else None
        self._path = kernel.notebook_path() or lab.notebook_path
        cells = kernel.history().cells
        self._ran = Version(cells, kernel.answer_of(lab, cells))

    def card(self) -> Card:
        result = grade(self._grader, self._ran.answer, self._tasks)
        found = [self._in_this_notebook(result), self._in_the_course(result)]
        result = replace(result, notes=[*self._not_run(result), *result.notes])
        mismatches = [mismatch for mismatch in found if mismatch]
        return Card(result.in_order_of(self._lab), self._task, mismatches)

    def _in_this_notebook(self, result: LabResult) -> Mismatch | None:
        name = self._path.name
        try:
            cells = read_notebook(name, decode(self._path.read_bytes())).cells
            saved = Version(cells, read_answer(self._path, self._lab))
        except OSError as error:
            advice = _("Save this notebook as {path}.").format(path=self._shown(self._path))
            headline = _("There is no saved {file} to grade ({cause}).")
            return Mismatch(headline.format(file=name, cause=error.strerror), [advice])
        except InputError as error:
            return Mismatch(f"{error}.", [_("Save the notebook again.")])
        if saved.answer.source == self._ran.answer.source:
            return None
        other = self._grader.grade(saved.answer, self._tasks)
        if not (differing := _differing(result, other)):
            return None
        parts = task_parts(self._lab.stub, differing)
        names = {name for found in parts.values() for part in found for name in part.path}
        headline = _("The saved {file} gets {points}.").format(
            file=name, points=self._versus(other, result)
        )
        return Mismatch(headline, reasons(self._ran, saved, names))

    def _in_the_course(self, result: LabResult) -> Mismatch | None:
        """Whether `pytest labs/` looks at another file than this notebook, with another score."""
        lab, answer = self._lab, own_answer(self._lab)
        is_copy = self._path.resolve() != lab.notebook_path.resolve()
        file_wins = Path(answer.path) == lab.answer_path and is_worked(answer, lab)
        if not is_copy and not file_wins:
            return None
        other = self._grader.grade(answer, self._tasks)
        if not is_copy and not _differing(result, other):
            return None
        found = []
        if is_copy:
            text = _("It looks at no other notebook than {path}.")
            found.append(text.format(path=self._shown(lab.notebook_path)))
        if file_wins:
            text = _("{file} has work in it too, and the file comes first.")
            found.append(text.format(file=answer.name))
        text = _("`pytest labs/ --lab-from={path}` grades this notebook.")
        found.append(text.format(path=self._shown(self._path)))
        text = _("`pytest labs/` grades {file}, which gets {points}.")
        return Mismatch(text.format(file=answer.name, points=self._versus(other, result)), found)

    def _not_run(self, result: LabResult) -> Iterator[str]:
        """Why a task is to do when the kernel has no cell for it at all."""
        todo = [task.id for task in result.tasks if task.status == "todo"]
        in_cells = {name for cell in self._ran.cells for name in names_in(cell)}
        missing = []
        for task, parts in task_parts(self._lab.stub, todo).items():
            names = {task, *(part.node.name for part in parts)}
            if names & in_cells or not any(part.todo for part in parts):
                continue
            deleted = [cell for cell in kernel.history().deleted if names & set(names_in(cell))]
            if deleted:
                yield _(
                    "{task} was in {cell}, which has been deleted or cut. "
                    "If you pasted it somewhere else, run it there."
                ).format(task=task, cell=deleted[-1].label)
            else:
                missing.append(task)
        if missing:
            text = _("These tasks' cells have not been run since the kernel started: {tasks}.")
            yield text.format(tasks=", ".join(missing))

    def _versus(self, other: LabResult, result: LabResult) -> str:
        theirs, ours = self._points(other), self._points(result)
        points = theirs
        if self._task:
            points = _("{points} for {task}").format(points=theirs, task=self._task)
        if theirs != ours:
            return _("{points}, not {other}").format(points=points, other=ours)
        if differing := _differing(result, other):
            text = _("{points} too, but passes other checks of {tasks}")
            return text.format(points=points, tasks=", ".join(differing))
        return points

    def _points(self, result: LabResult) -> str:
        scored = next((task for task in result.tasks if task.id == self._task), result)
        return f"{scored.score}/{scored.max_score}"

    def _shown(self, path: Path) -> str:
        inside = path.is_relative_to(self._lab.course)
        return path.relative_to(self._lab.course).as_posix() if inside else os.fspath(path)


def _differing(one: LabResult, other: LabResult) -> list[str]:
    """The tasks with a check that only one of the two passes."""
    passed = [{c.id for c in each.checks if c.status == "passed"} for each in (one, other)]
    changed = passed[0] ^ passed[1]
    return [task.id for task in one.tasks if any(check.id in changed for check in task.checks)]
