"""`agentlab hint`: a task's hints from its handout, one more each time."""

import difflib
import textwrap
from contextlib import closing
from pathlib import Path

from pytest_agentlab.basics.columns import unfolded, wrap
from pytest_agentlab.basics.course import Lab, find_lab, find_labs
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.language import _
from pytest_agentlab.basics.markdown import blocks, headings
from pytest_agentlab.basics.text import printable
from pytest_agentlab.learning.memory import FOLDER, recall, remember
from pytest_agentlab.learning.progress import Progress
from pytest_agentlab.reports.terminal import next_step
from pytest_agentlab.reports.translation import translated


def hint(course: Path, name: str | None, lab: Lab | None, width: int = 80) -> str:
    """`name` is a task or a lab. Without a task, it is the one that the next step names."""
    labs = [lab] if lab else find_labs(course)
    if name:
        task = name.removesuffix("()").rpartition(".")[2]
        having = [each for each in labs if task in _hinted_tasks(each)]
        if len(having) > 1:
            ids = f" {_('and')} ".join(each.id for each in having)
            text = _("{labs} each have a task called {task}; choose one with --lab")
            raise InputError(text.format(labs=ids, task=task))
        if having:
            return _next_hint(having[0], task, width)
        try:
            lab = find_lab(course, name)
        except InputError:
            raise InputError(_no_such_task(name, labs)) from None
    with closing(Progress(course)) as progress:
        if lab is None:
            progress.survey()
            lab = progress.current()
        step = lab and next_step([translated(progress.results.get(lab.id) or progress.grade(lab))])
    if not (lab and step):
        text = _("Every check of {lab} passes, so no hint is needed.")
        return text.format(lab=lab.id if lab else _("the course"))
    result, unfinished = step
    check = next(check for check in unfinished.checks if check.status == unfinished.status)
    if check.message in result.notes:  # no task can be judged until Python can read the file
        return _("Repair this first. {problem}").format(problem=check.message)
    if not lab.hints(unfinished.id):
        advice = check.hint or _("`pytest labs/{lab}` says what is missing.").format(lab=lab.id)
        text = _("labs/{lab}/README.md has no hints for {task}. {advice}")
        return _reflow(text.format(lab=lab.id, task=unfinished.id, advice=advice), width)
    return _next_hint(lab, unfinished.id, width)


def _next_hint(lab: Lab, task: str, width: int) -> str:
    hints, seen, key = lab.hints(task), recall(lab.course, "hints"), f"{lab.id}/{task}"
    count = seen[key] if isinstance(seen.get(key), int) and seen[key] > 0 else 0
    shown, closing_line = range(count, count + 1), ""
    if count >= len(hints):
        shown, closing_line = range(len(hints)), _("Those are all the hints for this task.")
    elif not remember(lab.course, "hints", seen | {key: count + 1}):
        text = _("{folder}/ cannot be written, so read the rest in labs/{lab}/README.md.")
        closing_line = text.format(folder=FOLDER, lab=lab.id)
    elif count + 1 < len(hints):
        closing_line = _("Run it again for the next hint.")
    title = _("Hint {number} of {all} for {task} ({lab})")
    parts = [
        title.format(number=index + 1, all=len(hints), task=task, lab=lab.id)
        + "\n\n"
        + textwrap.indent(_reflow(hints[index], width - 2), "  ")
        for index in shown
    ]
    return printable("\n\n".join([*parts, closing_line]).rstrip())


def _hinted_tasks(lab: Lab) -> list[str]:
    return [name for each in headings(lab.handout) for name in each.names if lab.hints(name)]


def _no_such_task(name: str, labs: list[Lab]) -> str:
    tasks = [task for lab in labs for task in _hinted_tasks(lab)]
    close = difflib.get_close_matches(name, tasks, 1) or [task for task in tasks if name in task]
    if close:
        text = _("no task called {name} has hints; did you mean {tasks}?")
        return text.format(name=repr(name), tasks=f" {_('or')} ".join(close[:3]))
    text = _("no task called {name} has hints; these have: {tasks}")
    return text.format(name=repr(name), tasks=", ".join(tasks) or _("none"))


def _reflow(text: str, width: int) -> str:
    """Fit paragraphs to the terminal. Code, lists and tables keep their lines."""
    for block in reversed(blocks(text)):
        if block.kind == "paragraph" and not block.nested:
            paragraph = text[block.start : block.end].rstrip("\n")
            filled = "\n".join(wrap(unfolded(paragraph), max(width, 40) - 1, cut=False))
            text = text[: block.start] + filled + text[block.start + len(paragraph) :]
    return text
