"""One student's grade, in the formats of Gradescope and Classroom 50."""

from collections.abc import Iterator
from typing import Any

from pytest_agentlab.basics.language import _, translate
from pytest_agentlab.basics.results import CheckResult
from pytest_agentlab.basics.text import printable
from pytest_agentlab.reports import github
from pytest_agentlab.reports.grades import Grade
from pytest_agentlab.reports.translation import explanation, translated

_RELEASE_BODY = 100_000  # bytes; GitHub takes 125,000 characters


def gradescope(grade: Grade) -> dict[str, Any]:
    """All of `results.json`. Every format is `text`, since the default ones read HTML."""
    tests = [
        {
            "name": name,
            "score": check.score,
            "max_score": check.max_score,
            "status": "passed" if check.status == "passed" else "failed",
            "output": _output(check),
            # If they saw these at once, students could hand in again until they pass.
            "visibility": "after_published" if check.hidden else "visible",
        }
        for name, check in _named(grade)
    ]
    return {
        "score": grade.score or 0,
        "output": "\n".join(_remarks(grade)),
        **dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text"),
        "stdout_visibility": "hidden",
        "extra_data": {"status": grade.status, "reasons": grade.reasons},
        "tests": tests,
    }


def classroom50(grade: Grade) -> dict[str, Any]:
    """The scores of `result.json`, whose other keys come from the job, and the release's text."""
    tests = [
        {
            "test-name": name,
            "passed": check.status == "passed",
            "score": check.score,
            "max-score": check.max_score,
            "output": _output(check),
        }
        for name, check in _named(grade)
    ]
    body = "" if grade.refusal else github.summary([grade.result], _RELEASE_BODY)
    return {
        "scores": {"score": grade.score or 0, "max-score": grade.result.max_score, "tests": tests},
        "body": body or github.verbatim("\n".join(_remarks(grade))) + "\n",
    }


def _named(grade: Grade) -> Iterator[tuple[str, CheckResult]]:
    for task in translated(grade.result).tasks:
        for check in task.checks:
            yield f"{task.id}: {check.title}", check


def _output(check: CheckResult) -> str:
    return "\n".join(filter(None, [explanation(check), check.note]))


def _remarks(grade: Grade) -> list[str]:
    if grade.refusal:
        return [_("Not graded. {reason}").format(reason=translate(grade.refusal))]
    result = translated(grade.result)
    return [_("Answer: {file}").format(file=result.answer), *result.notes]


def for_staff(grade: Grade) -> str:
    """Gradescope shows the autograder's own output to staff alone."""
    review = [f"To review: {reason}" for reason in grade.reasons]
    hidden = [f"{c.id}: {c.title}\n{c.explanation}" for c in grade.hidden_failures]
    return printable("\n\n".join(review + hidden))
