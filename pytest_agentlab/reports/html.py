"""A student's feedback page and the class page. Each is one file that loads nothing."""

import math
import re
import statistics
from collections import Counter, defaultdict
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup, escape

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.language import _, ngettext, spoken, translate
from pytest_agentlab.basics.results import CheckResult, TaskResult
from pytest_agentlab.basics.text import printable
from pytest_agentlab.reports.grades import Grade, GradedClass, StudentRow, number
from pytest_agentlab.reports.terminal import word
from pytest_agentlab.reports.translation import rows_html, translated

_MOST_FAILED = 10
_BANDS = 10


def feedback_page(row: StudentRow, grade: Grade) -> str:
    """For the student, so it leaves out why a person was asked to look."""
    return page_template("feedback.html").render(
        row=row,
        lab=translated(grade.result),
        refusal=translate(grade.refusal),
        override=row.override,
        grouped=_grouped,
        language=spoken().language.replace("_", "-"),
    )


def staff_page(student: str, grade: Grade) -> str:
    """The hidden checks that one answer failed, with their inputs."""
    return page_template("staff.html").render(student=student, grade=grade)


def copies_page(sources: dict[str, str]) -> str:
    return page_template("copies.html").render(sides=list(sources.items()))


def marking_page(row: StudentRow, rows: list[StudentRow], work: Any, **rest: object) -> str:
    """`work` has the attempt's `answer` and `grade`; `rows` has one row for each group."""
    checks = work.grade.checks_in_full if work and work.grade else []
    in_full = {check.id: check for check in checks if check.status in ("failed", "error")}
    failures = defaultdict(list)
    for check in in_full.values():
        failures[check.line].append(check)
    at = next(
        n
        for n, each in enumerate(rows)
        if (each.group or each.student) == (row.group or row.student)
    )
    others = rows[at + 1 :] + rows[:at]
    to_review = [each for each in others if each.status == "review"]
    moves = [
        ("p", "previous to review", to_review and to_review[-1]),
        ("n", "next to review", to_review and to_review[0]),
        ("k", "previous", others and others[-1]),
        ("j", "next", others and others[0]),
    ]
    files = _numbered(work.answer) if work and work.answer else []
    return page_template("marking.html").render(
        row=row,
        rows=rows,
        work=work,
        in_full=in_full,
        failures=failures,
        moves=moves,
        files=files,
        **rest,
    )


def _numbered(answer: Answer) -> list[tuple[str, list[tuple[int, int, str]]]]:
    """Each file's lines, with their number in the answer and in that file."""
    sources = [answer.source, *answer.modules.values()]
    return [
        (path, [(offset + n, n, text) for n, text in enumerate(source.rstrip().split("\n"), 1)])
        for (path, offset), source in zip(answer.offsets.items(), sources, strict=True)
    ]


def _with_code(text: str) -> Markup:
    """Text in backticks becomes code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(printable(text)))))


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
        (task, statistics.fmean(each.get(task.id, 0) for each in checked))
        for task in lab.tasks
        if task.max_score and checked
    ]
    return page_template("class.html").render(
        graded=graded,
        lab=lab,
        median=statistics.median(scores) if scores else None,
        mean=round(statistics.fmean(scores), 1) if scores else None,
        bands=_bands(scores, math.ceil(graded.max_score or lab.max_score)),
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
def page_template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters |= {"number": number, "with_code": _with_code, "word": word}
    environment.filters["rows"] = lambda text: Markup(rows_html(text))
    environment.globals |= {"_": _, "ngettext": ngettext}
    return environment.get_template(name)
