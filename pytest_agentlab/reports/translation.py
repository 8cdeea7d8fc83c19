"""A result in the language that is being spoken. The details of a failure stay as they are."""

import re
from dataclasses import replace

from pytest_agentlab.basics.columns import ljust
from pytest_agentlab.basics.language import _, spoken, translate
from pytest_agentlab.basics.results import CheckResult, LabResult, Status, TaskResult

_ROW = re.compile(r"(Input|Expected|Got|Timeline|Your code): +")
_LABEL_WIDTH = 11


def word(status: Status) -> str:
    return {
        "error": _("error"),
        "failed": _("failed"),
        "todo": _("to do"),
        "blocked": _("blocked"),
        "not_run": _("not run"),
        "passed": _("passed"),
    }[status]


def row(label: str, text: str) -> str:
    """A labelled row of a failure, lined up with the others."""
    return ljust(f"{label} ", _LABEL_WIDTH) + text.replace("\n", "\n" + " " * _LABEL_WIDTH)


def explanation(check: CheckResult) -> str:
    """The message and its hint."""
    return f"{check.message}\n{row(_('Hint:'), check.hint)}" if check.hint else check.message


def translated(lab: LabResult) -> LabResult:
    if not spoken().forms:
        return lab
    return replace(
        lab,
        title=translate(lab.title),
        tasks=[TaskResult(task.id, [*map(translated_check, task.checks)]) for task in lab.tasks],
        notes=[*map(translated_message, lab.notes)],
        review=[*map(translated_message, lab.review)],
    )


def translated_check(check: CheckResult) -> CheckResult:
    title, bracket, case = check.title.partition(" [")
    is_case = check.id.endswith(f"[{case}") and check.title not in spoken().forms
    return replace(
        check,
        title=translate(title) + bracket + case if is_case else translate(check.title),
        message=translated_message(check.message),
        hint=translate(check.hint),
        note=translated_message(check.note),
    )


def translated_message(message: str) -> str:
    """The grader's own sentences and labels. An indented line is a detail."""
    labels = {
        "Input": _("Input:"),
        "Expected": _("Expected:"),
        "Got": _("Got:"),
        "Timeline": _("Timeline:"),
        "Your code": _("Your code:"),
    }

    def line_of(line: str) -> str:
        if (found := _ROW.match(line)) and found.end() == _LABEL_WIDTH:
            return row(labels[found[1]], line[found.end() :])
        return translate(line) if line[:1].strip() else line

    return "\n".join(map(line_of, message.split("\n")))
