"""The learner's screen: points per task, one failure in full, the rest in brief, the next step."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from pytest_agentlab.basics.columns import columns, head, ljust, wrap
from pytest_agentlab.basics.language import N_, _, translate
from pytest_agentlab.basics.results import CheckResult, LabResult, Status, TaskResult
from pytest_agentlab.basics.text import inert, printable
from pytest_agentlab.reports.translation import row, translated

WORDS = {
    "error": N_("error"),
    "failed": N_("failed"),
    "todo": N_("to do"),
    "blocked": N_("blocked"),
    "not_run": N_("not run"),
    "passed": N_("passed"),
}
_STYLES = {"error": 35, "failed": 31, "todo": 33, "passed": 32, "hint": 36, "bold": 1}
_FAINT = 2
_MOST_BRIEF = 12
_LABEL = re.compile(r"^(?:[A-Z][^\W\d_A-Z]+(?: code)?: +|\w{2,4}： *| *)")


def word(status: Status) -> str:
    return _(WORDS[status])


@dataclass(frozen=True)
class _Failure:
    lab: LabResult
    task: TaskResult
    check: CheckResult

    @property
    def general(self) -> bool:
        """Whether it is about the whole answer, and not this check."""
        return self.check.message in self.lab.notes


def render(
    labs: Sequence[LabResult],
    *,
    paths: Mapping[str, str] | None = None,
    remarks: Sequence[str] = (),
    width: int = 80,
    color: bool = False,
    every_failure: bool = False,
    with_next_step: bool = True,
) -> str:
    """`paths` says, by lab id, where the learner will find each answer."""
    screen, labs = _Screen(usable(width), color), [*map(translated, labs)]
    failures = [
        _Failure(lab, task, check)
        for lab in labs
        for task in lab.tasks
        for check in task.checks
        if check.status in ("failed", "error")
    ]
    step = next_step(labs)
    lines: list[str] = []
    for lab in labs:
        if lab.started or (step and step[0] is lab):
            lines = [*_spaced(lines), *screen.lab(lab), ""]
        else:
            lines += [screen.heading(lab, word("not_run" if lab.partial else "todo"))]
            lines += screen.notes(lab)
    lines = _spaced(lines)
    # One cause, such as a syntax error, may have failed many checks with the same words.
    distinct: dict[tuple[str, ...], _Failure] = {}
    for failure in failures:
        check = failure.check
        scope = "" if failure.general else check.id if check.hidden else failure.task.id
        distinct.setdefault((failure.lab.id, scope, check.message), failure)
    shown = list(distinct.values())
    full = len(shown) if every_failure else 1
    for failure in shown[:full]:
        lines += [*screen.failure(failure), ""]
    if shown[full:]:
        lines += [*screen.brief(shown[full:]), ""]
    for remark in remarks:
        lines += screen.wrap(translate(remark))
    lines += screen.total(labs)
    last = render_next_step(labs, paths or {}, width) if with_next_step else ""
    return inert("\n".join(lines)) + "\n" + last


def render_next_step(labs: Sequence[LabResult], paths: Mapping[str, str], width: int) -> str:
    lines = _Screen(usable(width), color=False).wrap(_advice(labs, paths))
    return inert("\n".join(lines)) + "\n"


def usable(width: int) -> int:
    """How many of a terminal's columns to fill."""
    return max(40, min(width, 100)) - 1


def _spaced(lines: list[str]) -> list[str]:
    return [*lines, ""] if lines and lines[-1] else lines


def next_step(labs: Sequence[LabResult]) -> tuple[LabResult, TaskResult] | None:
    """The task to work on: the first that fails, else the first to do, in a started lab first."""
    open_tasks = [
        (lab, task)
        for lab in labs
        for task in lab.tasks
        if task.status in ("failed", "error", "todo", "blocked")
    ]

    def rank(found: tuple[LabResult, TaskResult]) -> tuple[bool, bool, bool]:
        lab, task = found
        return task.status in ("todo", "blocked"), not lab.started, task.status == "blocked"

    return min(open_tasks, key=rank, default=None)


def _advice(labs: Sequence[LabResult], paths: Mapping[str, str]) -> str:
    if (step := next_step(labs)) is None:
        if any(lab.partial for lab in labs):
            return _("Next: run all the checks for your score. None of those that ran has failed.")
        return _("Next: nothing left to do here. Every check passes.")
    lab, task = step
    check = next(check for check in task.checks if check.status == task.status)
    place = paths.get(lab.id, lab.answer)
    if check.line and not lab.answer.endswith(".ipynb"):
        place += f":{check.line}"
    if task.status == "error":
        text = _(
            "Next: {task} could not be graded. See above, and tell your instructor if it stays."
        )
    elif check.message in lab.notes:
        text = _("Next: repair {place}, so that Python can read it.")
    elif task.status == "failed":
        text = _("Next: fix {task} in {place}. `agentlab hint` gives more help.")
    elif not lab.started:
        text = _("Next: read labs/{lab}/README.md, then work on {task} in {place}.")
    else:
        text = _("Next: work on {task} in {place}.")
    return text.format(lab=lab.id, task=task.id, place=place)


@dataclass(frozen=True)
class _Screen:
    width: int
    color: bool

    def paint(self, text: str, style: str) -> str:
        return f"\x1b[{_STYLES.get(style, _FAINT)}m{text}\x1b[0m" if self.color else text

    def wrap(self, text: str, indent: int = 0) -> list[str]:
        """Fold long lines under their label. Spaces are kept, as they may be the point."""
        lines = []
        for line in printable(text).expandtabs(4).split("\n"):
            label = _LABEL.match(line)
            hang = " " * (indent + min(columns(label[0]) if label else 0, 13))
            lines += wrap(line, self.width, " " * indent, hang) or [""]
        return lines

    def clip(self, text: str, width: int) -> str:
        text = printable(text).replace("\n", " ")
        return text if columns(text) <= width else head(text, width - 3) + "..."

    def heading(self, lab: LabResult, state: str = "") -> str:
        points = f"{state}  {lab.score:>3}/{lab.max_score}"
        room = self.width - columns(points)
        title = ljust(self.clip(lab.title, room - 1), room)
        return title + self.paint(points, "faint") if state else self.paint(title + points, "bold")

    def lab(self, lab: LabResult) -> Iterator[str]:
        yield self.heading(lab)
        widest = max(columns(_(each)) for each in WORDS.values())
        room = min(max(columns(task.id) for task in lab.tasks), self.width - 16 - widest)
        for task in lab.tasks:
            points = f"{task.score:>3}/{task.max_score}" if task.max_score else " " + _("no points")
            state = self.paint(ljust(word(task.status), widest), task.status)
            yield f"  {state}  {ljust(self.clip(task.id, room), room)}  {points}"
        yield from self.notes(lab)

    def notes(self, lab: LabResult) -> Iterator[str]:
        said = {check.message for check in lab.checks}
        for note in lab.notes + [check.note for check in lab.checks if check.note]:
            if note not in said:
                yield from self.wrap(_("Note: {note}").format(note=note), 2)
        for reason in lab.review:
            yield from self.wrap(_("Review: {reason}").format(reason=reason), 2)

    def failure(self, failure: _Failure) -> Iterator[str]:
        check = failure.check
        title = failure.lab.answer if failure.general else f"{failure.task.id}: {check.title}"
        yield from (self.paint(line, check.status) for line in self.wrap(title))
        yield from self.wrap(check.message, 2)
        if check.output.strip():
            last = [self.clip(line, self.width - 13) for line in check.output.rstrip().split("\n")]
            yield from self.wrap(row(_("Printed:"), "\n".join(last[-6:])), 2)
        if check.hint and not failure.general:
            hint = self.wrap(row(_("Hint:"), check.hint), 2)
            yield from (self.paint(line, "hint") for line in hint)

    def brief(self, failures: list[_Failure]) -> Iterator[str]:
        yield self.paint(_("Also failing (pytest -v explains each):"), "bold")
        for failure in failures[:_MOST_BRIEF]:
            check = failure.check
            text = check.message if check.status == "error" else check.title
            yield "  " + self.clip(f"{failure.task.id}: {text}", self.width - 2)
        if failures[_MOST_BRIEF:]:
            yield "  " + _("and {number} more").format(number=len(failures) - _MOST_BRIEF)

    def total(self, labs: Sequence[LabResult]) -> Iterator[str]:
        points = f"{sum(lab.score for lab in labs)}/{sum(lab.max_score for lab in labs)}"
        text = _("Score: {points}")
        if any(lab.partial for lab in labs):
            text = _("Score: {points} (partial: some checks were not run)")
        yield self.paint(text.format(points=points), "bold")
        if hidden := sum(lab.hidden_points for lab in labs):
            text = _("{points} more points are in hidden checks, run when graded.")
            yield from self.wrap(text.format(points=hidden))
