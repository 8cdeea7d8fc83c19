"""Naming the cells that make a saved notebook differ from what its kernel has run."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.answers.cells import Cell
from pytest_agentlab.answers.functions import Function, is_empty
from pytest_agentlab.answers.notebooks import GIVEN
from pytest_agentlab.answers.statements import Statement, binders, split
from pytest_agentlab.basics.language import _

_NAMES = re.compile(r"^(?:async +def|def|class) +(\w+)|^(\w+) *(?::[^=\n]+)?=(?!=)", re.MULTILINE)
_MOST_REASONS = 4


@dataclass(frozen=True)
class Version:
    """A notebook's cells, as they were run or as they are saved, and the answer that they make."""

    cells: list[Cell]
    answer: Answer

    @cached_property
    def statements(self) -> list[Statement]:
        """The answer's statements, each with the label of the cell that it came from."""
        try:
            found = split(self.answer.source, "")
        except (SyntaxError, ValueError):
            return []
        for each in found:
            each.cell = self.answer.place(each.node.lineno).partition(",")[0]
        return found

    def cell(self, label: str) -> Cell | None:
        return next((cell for cell in self.cells if cell.label == label), None)

    def twin(self, other: Cell) -> Cell | None:
        """The cell with the same text. A code cell is preferred."""
        same = [cell for cell in self.cells if cell.source.strip() == other.source.strip()]
        return min(same, key=lambda cell: cell.kind != "code", default=None)

    def is_blank(self, cell: Cell) -> bool:
        """Whether it is a task's cell in which nothing has been written yet."""
        nodes = [each.node for each in self.statements if each.cell == cell.label]
        tasks = [node for node in nodes if isinstance(node, Function)]
        return len(tasks) == 1 and is_empty(tasks[0]) and names_in(cell) == [tasks[0].name]

    def cells_beyond(self, other: "Version") -> list[Cell]:
        """The cells that give this answer code which the other answer lacks."""
        known = {tuple(each.lines) for each in other.statements}
        labels = {each.cell for each in self.statements if tuple(each.lines) not in known}
        return [cell for cell in self.cells if cell.label in labels]


def reasons(ran: Version, saved: Version, first: set[str]) -> list[str]:
    """A sentence for each difference. Those about the names in `first` lead."""
    found = list(dict.fromkeys([*_edits(ran, saved), *_orders(ran, saved)]))
    found.sort(key=lambda reason: not any(f"`{name}`" in reason for name in first))
    if len(found) > _MOST_REASONS:
        found[_MOST_REASONS:] = [_("And {number} more.").format(number=len(found) - _MOST_REASONS)]
    return found or [
        _(
            "The cells were run in another order than they stand in, or the code does not always "
            "do the same. Save, restart the kernel and run all cells."
        )
    ]


def names_in(cell: Cell) -> list[str]:
    return list(dict.fromkeys(found[1] or found[2] for found in _NAMES.finditer(cell.source)))


def _edits(ran: Version, saved: Version) -> Iterator[str]:
    not_run = [cell for cell in saved.cells if cell.kind == "code" and not ran.twin(cell)]
    edited = []
    for cell in ran.cells_beyond(saved):
        twin = saved.twin(cell)
        alike = [each for each in not_run if set(names_in(each)) & set(names_in(cell))]
        if twin and twin.kind != "code":
            kind = "Markdown" if twin.kind == "markdown" else _("raw text")
            text = _("In the saved file, {cell} is {kind}. Make it a code cell again.")
            yield text.format(cell=_named(twin), kind=kind)
        elif not twin and alike:
            edited.append(alike[0])
            yield _(
                "In the saved file, {cell} is not what you ran as {run}. "
                "Save the notebook. If you have edited the cell since, run it again."
            ).format(cell=_named(alike[0]), run=cell.label)
        elif not twin:
            yield _(
                "What you ran as {cell} is not in the saved file. Save the notebook. "
                "If you have cleared or deleted that cell, put it back."
            ).format(cell=_named(cell))
    waiting = [
        cell
        for cell in saved.cells_beyond(ran)
        if cell in not_run and cell not in edited and not saved.is_blank(cell)
    ]
    if waiting:
        yield _(
            "Saved, but not run since the kernel started or the cell was changed or moved: "
            "{cells}. Choose Run All Cells."
        ).format(cells=", ".join(map(_named, waiting)))


def _orders(ran: Version, saved: Version) -> Iterator[str]:
    """Names that two saved cells set, where the lower cell is not the one that was run last."""
    in_file = _setters(saved.statements)
    for name, statements in _setters(ran.statements).items():
        if name not in in_file or statements[-1].lines == in_file[name][-1].lines:
            continue
        last, lower = ran.cell(statements[-1].cell), in_file[name][-1].cell
        upper = saved.twin(last) if last else None
        if upper and upper.kind == "code" and lower not in (GIVEN, upper.label):
            yield _(
                "`{name}` is set in {upper} and in {lower}. You ran {upper} last, "
                "but the saved file uses {lower}. Delete the one that you do not want."
            ).format(name=name, upper=upper.label, lower=lower)


def _setters(statements: list[Statement]) -> dict[str, list[Statement]]:
    """The statements that set each name, and each place like `CONFIG.limit` or `TABLE[1]`."""
    found = binders(statements)
    for each in statements:
        if isinstance(each.node, ast.Assign) and not each.binds:
            found.setdefault(ast.unparse(each.node.targets[0]), []).append(each)
    return found


def _named(cell: Cell) -> str:
    names = names_in(cell)
    if not names:
        return cell.label
    shown = [f"`{name}`" for name in names[:2]]
    if len(names) > 2:
        shown.append("...")
    return f"{cell.label} ({', '.join(shown)})"
