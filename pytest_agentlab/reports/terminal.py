"""The learner's screen: points per task, one failure in full, the rest in brief, the next step."""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from pytest_agentlab.basics.results import CheckResult, LabResult, TaskResult
from pytest_agentlab.basics.text import inert, printable

WORDS = {
    "error": "error",
    "failed": "failed",
    "todo": "to do",
    "blocked": "blocked",
    "not_run": "not run",
    "passed": "passed",
}
_STYLES = {"error": 35, "failed": 31, "todo": 33, "passed": 32, "hint": 36, "bold": 1}
_FAINT = 2
_MOST_BRIEF = 12
_LABEL = re.compile(r"^(?:[A-Z][a-z]+(?: code)?: +| *)")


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
) -> str:
    """`paths` says, by lab id, where the learner will find each answer."""
    screen = _Screen(max(40, min(width, 100)) - 1, color)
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
            lines += [screen.heading(lab, "not run" if lab.partial else "to do")]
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
        lines += screen.wrap(remark)
    lines += screen.total(labs)
    lines += screen.wrap(f"Next: {_advice(labs, step, paths or {})}")
    return inert("\n".join(lines)) + "\n"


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


def _advice(
    labs: Sequence[LabResult], step: tuple[LabResult, TaskResult] | None, paths: Mapping[str, str]
) -> str:
    if step is None:
        if any(lab.partial for lab in labs):
            return "run all the checks for your score. None of those that ran has failed."
        return "nothing left to do here. Every check passes."
    lab, task = step
    check = next(check for check in task.checks if check.status == task.status)
    place = paths.get(lab.id, lab.answer)
    if check.line and not lab.answer.endswith(".ipynb"):
        place += f":{check.line}"
    if task.status == "error":
        return f"{task.id} could not be graded. See above, and tell your instructor if it stays."
    if check.message in lab.notes:
        return f"repair {place}, so that Python can read it."
    if task.status == "failed":
        return f"fix {task.id} in {place}. `agentlab hint` gives more help."
    if not lab.started:
        return f"read labs/{lab.id}/README.md, then work on {task.id} in {place}."
    return f"work on {task.id} in {place}."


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
            hang = " " * (indent + min(label.end() if label else 0, 13))
            folded = textwrap.wrap(
                line,
                self.width,
                initial_indent=" " * indent,
                subsequent_indent=hang,
                break_on_hyphens=False,
            )
            lines += folded or [""]
        return lines

    def clip(self, text: str, width: int) -> str:
        text = printable(text).replace("\n", " ")
        return text if len(text) <= width else text[: width - 3] + "..."

    def heading(self, lab: LabResult, word: str = "") -> str:
        points = f"{word}  {lab.score:>3}/{lab.max_score}"
        room = self.width - len(points)
        title = self.clip(lab.title, room - 1).ljust(room)
        return title + self.paint(points, "faint") if word else self.paint(title + points, "bold")

    def lab(self, lab: LabResult) -> Iterator[str]:
        yield self.heading(lab)
        room = min(max(len(task.id) for task in lab.tasks), self.width - 23)
        for task in lab.tasks:
            points = f"{task.score:>3}/{task.max_score}" if task.max_score else " no points"
            word = self.paint(WORDS[task.status].ljust(7), task.status)
            yield f"  {word}  {self.clip(task.id, room).ljust(room)}  {points}"
        yield from self.notes(lab)

    def notes(self, lab: LabResult) -> Iterator[str]:
        said = {check.message for check in lab.checks}
        for note in lab.notes + [check.note for check in lab.checks if check.note]:
            if note not in said:
                yield from self.wrap(f"Note: {note}", 2)
        for reason in lab.review:
            yield from self.wrap(f"Review: {reason}", 2)

    def failure(self, failure: _Failure) -> Iterator[str]:
        check = failure.check
        title = failure.lab.answer if failure.general else f"{failure.task.id}: {check.title}"
        yield from (self.paint(line, check.status) for line in self.wrap(title))
        yield from self.wrap(check.message, 2)
        if check.output.strip():
            last = [self.clip(line, self.width - 13) for line in check.output.rstrip().split("\n")]
            yield from self.wrap("Printed:   " + ("\n" + " " * 11).join(last[-6:]), 2)
        if check.hint and not failure.general:
            hint = self.wrap(f"Hint:      {check.hint}", 2)
            yield from (self.paint(line, "hint") for line in hint)

    def brief(self, failures: list[_Failure]) -> Iterator[str]:
        yield self.paint("Also failing (pytest -v explains each):", "bold")
        for failure in failures[:_MOST_BRIEF]:
            check = failure.check
            text = check.message if check.status == "error" else check.title
            yield "  " + self.clip(f"{failure.task.id}: {text}", self.width - 2)
        if failures[_MOST_BRIEF:]:
            yield f"  and {len(failures) - _MOST_BRIEF} more"

    def total(self, labs: Sequence[LabResult]) -> Iterator[str]:
        text = f"Score: {sum(lab.score for lab in labs)}/{sum(lab.max_score for lab in labs)}"
        if any(lab.partial for lab in labs):
            text += " (partial: some checks were not run)"
        yield self.paint(text, "bold")
        if hidden := sum(lab.hidden_points for lab in labs):
            yield from self.wrap(f"{hidden} more points are in hidden checks, run when graded.")
