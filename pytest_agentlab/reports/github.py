"""GitHub Actions: a step summary and annotations, inside the platform's limits."""

import html
import re
from collections.abc import Iterator, Mapping, Sequence

from pytest_agentlab.basics.language import _
from pytest_agentlab.basics.results import CheckResult, LabResult, TaskResult
from pytest_agentlab.basics.text import inert, printable
from pytest_agentlab.reports.terminal import word
from pytest_agentlab.reports.translation import explanation, translated

SUMMARY_BYTES = 1_000_000  # past 1 MiB the platform drops the whole summary
ANNOTATIONS = 10  # errors that it shows for one step
ANNOTATION_LENGTH = 4096


def summary(labs: Sequence[LabResult], room: int = SUMMARY_BYTES) -> str:
    """Markdown: every lab's points first, then as many failures as fit."""
    score, most = sum(lab.score for lab in labs), sum(lab.max_score for lab in labs)
    blocks = ["## " + _("Score: {points}").format(points=f"{score}/{most}")]
    blocks += [block for lab in labs for block in _points(translated(lab))]
    blocks += [_failure(task, check) for _lab, task, check in _failures(labs)]
    for count, block in enumerate(blocks):
        room -= len(block.encode()) + 2
        if room < 0:
            blocks[count:] = [_("The rest does not fit here. Run `pytest labs/ -v` to see it.")]
            break
    return "\n\n".join(blocks) + "\n"


def annotations(labs: Sequence[LabResult], paths: Mapping[str, str]) -> list[str]:
    """Workflow commands that mark the learner's lines. `paths` start at the repository's root."""
    found: dict[tuple[str, object], str] = {}
    for lab, task, check in _failures(labs):
        # A notebook's line numbers are not those of its file.
        line = None if lab.answer.endswith(".ipynb") else check.line
        properties = {"file": paths[lab.id], "line": line, "title": f"{task.id}: {check.title}"}
        listed = ",".join(f"{k}={_property(str(v)[:250])}" for k, v in properties.items() if v)
        message = _escape(inert(printable(explanation(check))))[:ANNOTATION_LENGTH]
        found.setdefault((lab.id, task.id), f"::error {listed}::{re.sub('%.?$', '', message)}")
    return list(found.values())[:ANNOTATIONS]


def _failures(labs: Sequence[LabResult]) -> Iterator[tuple[LabResult, TaskResult, CheckResult]]:
    """Each failure, but only once where one cause has failed many checks."""
    for lab in map(translated, labs):
        seen = set()
        for task in lab.tasks:
            for check in task.checks:
                if check.status in ("failed", "error") and check.message not in seen:
                    seen.add(check.message)
                    yield lab, task, check


def _points(lab: LabResult) -> Iterator[str]:
    if not lab.started:
        yield f"**{_text(lab.title)}**: {word('todo')}"
        return
    yield f"### {_text(lab.title)}: {lab.score}/{lab.max_score}"
    rows = [
        f"| {_text(task.id)} | {word(task.status)} | {task.score}/{task.max_score} |"
        for task in lab.tasks
    ]
    yield "\n".join([f"| {_('Task')} | {_('Status')} | {_('Points')} |", "|---|---|--:|", *rows])
    if remarks := lab.notes + lab.review:
        yield verbatim("\n".join(remarks))
    if lab.hidden_points:
        text = _("{points} more points are in hidden checks, run when graded.")
        yield text.format(points=lab.hidden_points)


def _failure(task: TaskResult, check: CheckResult) -> str:
    title = html.escape(" ".join(f"{task.id}: {check.title}".split()))
    return f"<details><summary>{title}</summary>\n\n{verbatim(explanation(check))}\n\n</details>"


def verbatim(text: str) -> str:
    """One line of HTML, so that nothing in it can be read as Markdown or close the block."""
    return f"<pre>{html.escape(printable(text)).replace(chr(10), '&#10;')}</pre>"


def _text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~#$])", r"\\\1", " ".join(printable(text).split()))


def _escape(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return _escape(inert(printable(text))).replace(":", "%3A").replace(",", "%2C")
