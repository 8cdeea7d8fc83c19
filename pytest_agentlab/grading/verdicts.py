"""What a worker says of one check, and the text that the learner reads. This needs no pytest."""

import re
from dataclasses import dataclass, field

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.results import Status
from pytest_agentlab.basics.text import cut

ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")  # it would make a message differ from run to run


@dataclass
class Verdict:
    """It has no points in it: only the supervisor knows what a check is worth."""

    status: Status
    message: str = ""
    hint: str = ""
    line: int | None = None
    note: str = ""
    review: list[str] = field(default_factory=list)
    retire: bool = False  # the worker is no longer fit for another check


def compose(
    reason: str, answer: Answer, line: int | None, rows: dict[str, str], timeline: str = ""
) -> str:
    """The text of a failure: the reason, labelled rows, the timeline, and the learner's line."""
    rows = {**rows, "Timeline": timeline}
    if line:
        rows["Your code"] = f"{answer.place(line)}\n{cut(answer.code(line), 200)}"
    parts = [cut(reason, 3000)]
    for label, text in rows.items():
        if text:
            body = cut(ADDRESS.sub("", text), 2000).replace("\n", "\n" + " " * 11)
            parts.append(f"{label + ':':<11}{body}")
    return "\n".join(parts)


def left_out(answer: Answer, line: int, cause: str) -> str:
    """The note on a top-level line that failed."""
    return (
        f"{answer.place(line)} failed while loading; the rest was graded. {cause}\n"
        f"    {cut(answer.code(line), 200)}"
    )
