"""What a notebook's check cell shows: a small card in HTML, and the same as plain text."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape

from pytest_agentlab.basics.columns import ljust
from pytest_agentlab.basics.language import _
from pytest_agentlab.basics.results import CheckResult, LabResult, TaskResult
from pytest_agentlab.basics.text import printable
from pytest_agentlab.reports.terminal import next_step, word
from pytest_agentlab.reports.translation import row, rows_html, translated

# The card takes its text and background from the theme. These read on light and dark alike.
_COLORS = {"passed": "#1a7f37", "failed": "#cf222e", "todo": "#9a6700", "error": "#8250df"}
_GREY, _RULE = "#6e7781", "1px solid #8886"
_CODE = "margin:6px 0;padding:6px 8px;white-space:pre-wrap;background:#8882;font-size:90%"


@dataclass(frozen=True)
class Mismatch:
    """A saved file that does not get the card's score."""

    headline: str
    reasons: list[str]


@dataclass(frozen=True)
class Card:
    result: LabResult  # of the cells that have been run
    task: str | None = None  # None for the whole lab
    mismatches: list[Mismatch] = field(default_factory=list)
    advice: str | None = None  # in place of a notebook's, which speaks of cells


def html(card: Card) -> str:
    lab, task = translated(card.result), card.task
    title, score, tasks = _scope(lab, task)
    rows = [_task_html(each) for each in tasks] if task is None else _checks_html(tasks[0])
    color = _COLORS.get(tasks[0].status, _GREY) if task else _GREY
    if all(each.status == "passed" for each in tasks):
        color = _COLORS["todo" if card.mismatches else "passed"]
    return (
        f'<div class="agentlab-card tex2jax_ignore mathjax_ignore" style="max-width:860px;'
        f"box-sizing:border-box;padding:8px 12px;line-height:1.6;text-align:left;border:{_RULE};"
        f'border-left:4px solid {color};border-radius:4px">'
        f'<div><b style="float:right">{score}</b>{_badge(tasks[0]) if task else ""}'
        f"<b>{_text(title)}</b></div>"
        + "".join([*map(_mismatch_html, card.mismatches), *rows])
        + "".join(_note_html(note) for note in _notes(lab, tasks))
        + f'<div style="margin-top:4px">{_text(_advice(card))}</div></div>'
    )


def text(card: Card) -> str:
    lab, task = translated(card.result), card.task
    title, score, tasks = _scope(lab, task)
    lines = [f"{title}: {word(tasks[0].status)}, {score}" if task else f"{title}: {score}"]
    for mismatch in card.mismatches:
        lines += [mismatch.headline, *(f"  - {reason}" for reason in mismatch.reasons)]
    if task is None:
        lines += [f"  {ljust(word(each.status), 8)} {each.id}  {_points(each)}" for each in tasks]
    failures = [check for each in tasks for check in _failures(each)]
    for check in failures[:1]:
        lines += ["", check.title, textwrap.indent(_explanation(check), "  ")]
        lines += ["  " + row(_("Hint:"), check.hint), ""] if check.hint else [""]
    lines += [_("Also failing: {title}").format(title=check.title) for check in failures[1:]]
    lines += [_("Note: {note}").format(note=note) for note in _notes(lab, tasks)]
    return printable("\n".join([*lines, _advice(card)]).rstrip())


def _scope(lab: LabResult, task: str | None) -> tuple[str, str, list[TaskResult]]:
    if task is None:
        return lab.title, f"{lab.score}/{lab.max_score}", lab.tasks
    found = next(each for each in lab.tasks if each.id == task)
    return task, _points(found), [found]


def _points(task: TaskResult) -> str:
    return f"{task.score}/{task.max_score}" if task.max_score else _("no points")


def _failures(task: TaskResult) -> list[CheckResult]:
    return [check for check in task.checks if check.status in ("failed", "error")]


def _explanation(check: CheckResult) -> str:
    printed = "\n".join(check.output.rstrip().split("\n")[-6:])
    return f"{check.message}\n{row(_('Printed:'), printed)}" if printed else check.message


def _notes(lab: LabResult, tasks: list[TaskResult]) -> list[str]:
    beside = [check.note for task in tasks for check in task.checks if check.note]
    return list(dict.fromkeys(lab.notes + lab.review + beside))


def _advice(card: Card) -> str:
    lab, task = translated(card.result), card.task
    if card.advice is not None:
        return card.advice
    if card.mismatches:
        return _("Only saved work is graded. Fix the difference, then run this cell again.")
    if task is None:
        if step := next_step([lab]):
            return _("Next: {task}.").format(task=step[1].id)
        return _("Every check passes, in the saved notebook too.")
    (found,) = _scope(lab, task)[2]
    message = next(check.message for check in found.checks if check.status == found.status)
    if found.status == "todo":
        return _("{todo} Write it, run its cell, then run this one again.").format(todo=message)
    if found.status == "passed":
        return _("Every check of this task passes.")
    return message if found.status == "blocked" else ""


def _task_html(task: TaskResult) -> str:
    line = f'<span style="float:right">{_points(task)}</span>{_badge(task)}{_text(task.id)}'
    return f"<div>{line}</div>" + "".join(_failure_html(c, False) for c in _failures(task)[:1])


def _checks_html(task: TaskResult) -> Iterator[str]:
    failures = _failures(task)
    yield from (_failure_html(check, check is failures[0]) for check in failures)
    if passed := [check for check in task.checks if check.status == "passed"]:
        rows = "".join(f"<div>✓ {_text(check.title)}</div>" for check in passed)
        tally = _("{passed} of {all} checks passed")
        yield _fold(_text(tally.format(passed=len(passed), all=len(task.checks))), rows)


def _failure_html(check: CheckResult, unfolded: bool) -> str:
    body = f'<pre style="{_CODE}">{rows_html(_explanation(check))}</pre>'
    hint = _fold(_text(_("Hint")), _text(check.hint)) if check.hint else ""
    return _fold(f"✗ {_text(check.title)}", body + hint, unfolded)


def _mismatch_html(mismatch: Mismatch) -> str:
    reasons = "".join(f"<div>{_text(reason)}</div>" for reason in mismatch.reasons)
    return (
        '<div style="margin:6px 0;padding:6px 8px;border-radius:4px;background:#d4a72c33">'
        f"<b>{_text(mismatch.headline)}</b>{reasons}</div>"
    )


def _note_html(note: str) -> str:
    return f'<div style="white-space:pre-wrap"><b>{_text(_("Note:"))}</b> {_text(note)}</div>'


def _fold(summary: str, body: str, unfolded: bool = False) -> str:
    return (
        f'<details{" open" if unfolded else ""}><summary style="cursor:pointer">{summary}</summary>'
        f'<div style="margin-left:1.1em">{body}</div></details>'
    )


def _badge(task: TaskResult) -> str:
    return (
        '<span style="display:inline-block;width:4.6em;margin-right:8px;border-radius:3px;'
        f"line-height:1.4;text-align:center;color:#fff;background:{_COLORS.get(task.status, _GREY)}"
        f'">{_text(word(task.status))}</span> '
    )


def _text(words: str) -> str:
    """Text for HTML. A dollar sign gets an element of its own, or Jupyter would see a formula."""
    safe = escape(printable(words)).replace("$", "<span>$</span>")
    return re.sub(r"`([^`\n]+)`", r"<code>\1</code>", safe)
