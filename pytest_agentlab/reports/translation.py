"""A result in the language that is being spoken. The details of a failure stay as they are."""

import html
import re
from dataclasses import replace

from pytest_agentlab.basics.columns import columns, ljust
from pytest_agentlab.basics.language import N_, _, spoken, translate
from pytest_agentlab.basics.results import CheckResult, LabResult, TaskResult
from pytest_agentlab.basics.text import printable

_LABELS = (N_("Input:"), N_("Expected:"), N_("Got:"), N_("Timeline:"), N_("Your code:"))
_LABEL_WIDTH = 11


def row(label: str, text: str) -> str:
    """A labelled row of a failure, lined up with the others."""
    return ljust(f"{label} ", _LABEL_WIDTH) + text.replace("\n", "\n" + " " * _LABEL_WIDTH)


def rows_html(text: str) -> str:
    """A failure for `<pre>`. A browser does not draw a wide character as two columns."""

    def fixed(label: re.Match[str]) -> str:
        if label[0].isascii() or columns(label[0]) != _LABEL_WIDTH:
            return label[0]
        return (
            f'<span style="display:inline-block;width:{_LABEL_WIDTH}ch">{label[0].strip()}</span>'
        )

    return re.sub(r"(?m)^\w+[:：] +", fixed, html.escape(printable(text)))


def explanation(check: CheckResult) -> str:
    """The message and its hint."""
    return f"{check.message}\n{row(_('Hint:'), check.hint)}" if check.hint else check.message


def translated(lab: LabResult) -> LabResult:
    if not spoken().forms:
        return lab
    return replace(
        lab,
        title=translate(lab.title),
        tasks=[TaskResult(task.id, [*map(_check, task.checks)]) for task in lab.tasks],
        notes=[*map(_message, lab.notes)],
        review=[*map(_message, lab.review)],
    )


def _check(check: CheckResult) -> CheckResult:
    bracket, case = check.id.partition("[")[1:]
    case = f" [{case}" if bracket and check.title.endswith(f" [{case}") else ""
    return replace(
        check,
        title=translate(check.title.removesuffix(case)) + case,
        message=_message(check.message),
        hint=translate(check.hint),
        note=_message(check.note),
    )


def _message(message: str) -> str:
    return "\n".join(map(_line, message.split("\n")))


def _line(line: str) -> str:
    """The grader's own sentences and labels. An indented line is a detail."""
    if (label := line[:_LABEL_WIDTH].rstrip()) in _LABELS:
        return row(_(label), line[_LABEL_WIDTH:])
    return translate(line) if line[:1].strip() else line
