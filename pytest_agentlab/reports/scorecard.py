"""What a notebook's check cell shows: a small card in HTML, and the same as plain text."""

import re
import textwrap
from collections.abc import Iterator
from html import escape

from pytest_agentlab.basics.results import CheckResult, LabResult, TaskResult
from pytest_agentlab.basics.text import printable
from pytest_agentlab.reports.terminal import WORDS, next_step

# The card takes its text and background from the theme. These read on light and dark alike.
_COLORS = {"passed": "#1a7f37", "failed": "#cf222e", "todo": "#9a6700", "error": "#8250df"}
_GREY, _RULE = "#6e7781", "1px solid #8886"
_CODE = "margin:6px 0;padding:6px 8px;white-space:pre-wrap;background:#8882;font-size:90%"


def html(lab: LabResult, task: str | None = None) -> str:
    """The card of one task, or of the whole lab."""
    title, score, tasks = _scope(lab, task)
    rows = [_task_html(each) for each in tasks] if task is None else _checks_html(tasks[0])
    color = _COLORS.get(tasks[0].status, _GREY) if task else _GREY
    if all(each.status == "passed" for each in tasks):
        color = _COLORS["passed"]
    return (
        f'<div class="agentlab-card tex2jax_ignore mathjax_ignore" style="max-width:860px;'
        f"box-sizing:border-box;padding:8px 12px;line-height:1.6;text-align:left;border:{_RULE};"
        f'border-left:4px solid {color};border-radius:4px">'
        f'<div><b style="float:right">{score}</b>{_badge(tasks[0]) if task else ""}'
        f"<b>{_text(title)}</b></div>{''.join(rows)}"
        + "".join(_note_html(note) for note in _notes(lab, tasks))
        + f'<div style="margin-top:4px">{_text(_advice(lab, task))}</div></div>'
    )


def text(lab: LabResult, task: str | None = None) -> str:
    title, score, tasks = _scope(lab, task)
    lines = [f"{title}: {WORDS[tasks[0].status]}, {score}" if task else f"{title}: {score}"]
    if task is None:
        lines += [f"  {WORDS[each.status]:<8} {each.id}  {_points(each)}" for each in tasks]
    failures = [check for each in tasks for check in _failures(each)]
    for check in failures[:1]:
        lines += ["", check.title, textwrap.indent(_explanation(check), "  ")]
        lines += [f"  Hint:      {check.hint}", ""] if check.hint else [""]
    lines += [f"Also failing: {check.title}" for check in failures[1:]]
    lines += [f"Note: {note}" for note in _notes(lab, tasks)]
    return printable("\n".join([*lines, _advice(lab, task)]).rstrip())


def _scope(lab: LabResult, task: str | None) -> tuple[str, str, list[TaskResult]]:
    if task is None:
        return lab.title, f"{lab.score}/{lab.max_score}", lab.tasks
    found = next(each for each in lab.tasks if each.id == task)
    return task, _points(found), [found]


def _points(task: TaskResult) -> str:
    return f"{task.score}/{task.max_score}" if task.max_score else "no points"


def _failures(task: TaskResult) -> list[CheckResult]:
    return [check for check in task.checks if check.status in ("failed", "error")]


def _explanation(check: CheckResult) -> str:
    printed = "\n           ".join(check.output.rstrip().split("\n")[-6:])
    return f"{check.message}\nPrinted:   {printed}" if printed else check.message


def _notes(lab: LabResult, tasks: list[TaskResult]) -> list[str]:
    beside = [check.note for task in tasks for check in task.checks if check.note]
    return list(dict.fromkeys(lab.notes + lab.review + beside))


def _advice(lab: LabResult, task: str | None) -> str:
    if task is None:
        step = next_step([lab])
        return f"Next: {step[1].id}." if step else "Every check passes. Save the notebook."
    (found,) = _scope(lab, task)[2]
    message = next(check.message for check in found.checks if check.status == found.status)
    if found.status == "todo":
        return f"{message} Write it, run its cell, then run this one again."
    if found.status == "passed":
        return "Every check of this task passes."
    return message if found.status == "blocked" else ""


def _task_html(task: TaskResult) -> str:
    row = f'<span style="float:right">{_points(task)}</span>{_badge(task)}{_text(task.id)}'
    return f"<div>{row}</div>" + "".join(_failure_html(c, False) for c in _failures(task)[:1])


def _checks_html(task: TaskResult) -> Iterator[str]:
    failures = _failures(task)
    yield from (_failure_html(check, check is failures[0]) for check in failures)
    if passed := [check for check in task.checks if check.status == "passed"]:
        rows = "".join(f"<div>✓ {_text(check.title)}</div>" for check in passed)
        yield _fold(f"{len(passed)} of {len(task.checks)} checks passed", rows)


def _failure_html(check: CheckResult, unfolded: bool) -> str:
    body = f'<pre style="{_CODE}">{escape(printable(_explanation(check)))}</pre>'
    hint = _fold("Hint", _text(check.hint)) if check.hint else ""
    return _fold(f"✗ {_text(check.title)}", body + hint, unfolded)


def _note_html(note: str) -> str:
    return f'<div style="white-space:pre-wrap"><b>Note:</b> {_text(note)}</div>'


def _fold(summary: str, body: str, unfolded: bool = False) -> str:
    return (
        f'<details{" open" if unfolded else ""}><summary style="cursor:pointer">{summary}</summary>'
        f'<div style="margin-left:1.1em">{body}</div></details>'
    )


def _badge(task: TaskResult) -> str:
    return (
        '<span style="display:inline-block;width:4.6em;margin-right:8px;border-radius:3px;'
        f"line-height:1.4;text-align:center;color:#fff;background:{_COLORS.get(task.status, _GREY)}"
        f'">{WORDS[task.status]}</span> '
    )


def _text(words: str) -> str:
    """Text for HTML. A dollar sign gets an element of its own, or Jupyter would see a formula."""
    safe = escape(printable(words)).replace("$", "<span>$</span>")
    return re.sub(r"`([^`\n]+)`", r"<code>\1</code>", safe)
