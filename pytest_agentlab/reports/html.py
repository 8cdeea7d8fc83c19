"""A student's feedback page and the class page. Each is one file that loads nothing."""

import statistics
from collections import Counter
from functools import cache

import jinja2

from pytest_agentlab.basics.results import CheckResult, TaskResult
from pytest_agentlab.basics.text import printable
from pytest_agentlab.reports.grades import Grade, GradedClass, Override, StudentRow, number
from pytest_agentlab.reports.terminal import WORDS

_MOST_FAILED = 10
_BANDS = 10


def feedback_page(row: StudentRow, grade: Grade, override: Override | None = None) -> str:
    """For the student, so it leaves out why a person was asked to look."""
    result = grade.result
    return _template("feedback.html").render(
        row=row, lab=result, refusal=grade.refusal, override=override, grouped=_grouped
    )


def staff_page(student: str, grade: Grade) -> str:
    """The hidden checks that one answer failed, with their inputs."""
    return _template("staff.html").render(student=student, grade=grade)


def class_page(graded: GradedClass) -> str:
    lab, scores, outcomes = graded.lab, graded.scores, graded.outcomes
    tallies = [
        (task, check, failed, failed + outcomes[check.id, "passed"])
        for task in lab.tasks
        for check in task.checks
        if (failed := outcomes[check.id, "failed"])
    ]
    tallies.sort(key=lambda tally: -tally[2])
    checked = [row.tasks for row in graded.rows if row.tasks]
    means = [
        (task, statistics.fmean(each[task.id] for each in checked))
        for task in lab.tasks
        if task.max_score and checked
    ]
    return _template("class.html").render(
        graded=graded,
        lab=lab,
        median=statistics.median(scores) if scores else None,
        mean=round(statistics.fmean(scores), 1) if scores else None,
        bands=_bands(scores, lab.max_score),
        means=means,
        most_failed=tallies[:_MOST_FAILED],
    )


def _bands(scores: list[float], most: int) -> list[tuple[str, int]]:
    """How many scores fall in each tenth of the range. Full marks are a band of their own."""
    step = max(1, -(-most // _BANDS))
    counts = Counter(most if score >= most else int(score // step) * step for score in scores)
    ends = {low: min(low + step, most) - 1 for low in range(0, most, step)} | {most: most}
    return [
        (f"{low}–{high}" if high > low else f"{low}", counts[low]) for low, high in ends.items()
    ]


def _grouped(task: TaskResult) -> list[list[CheckResult]]:
    """The task's checks, failures first. Those that one cause stopped share its message."""
    groups: dict[object, list[CheckResult]] = {}
    for check in sorted(task.checks, key=lambda check: check.status == "passed"):
        groups.setdefault((check.status, check.message, check.output), []).append(check)
    return list(groups.values())


@cache
def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters |= {"number": number, "word": WORDS.__getitem__}
    return environment.get_template(name)
