"""Finding a lab's answer: in the lab's own folder, or where `--lab-from` points."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from pytest_agentlab.grading.answer import Answer
from pytest_agentlab.grading.checks import Suite
from pytest_agentlab.grading.course import InputError, Lab


def read_answer(path: Path, lab: Lab) -> Answer:
    try:
        return Answer.from_bytes(str(path), path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def own_answer(lab: Lab) -> Answer:
    """What the learner has written for this lab in their own copy of the course."""
    if not lab.answer_path.exists():
        note = f"{lab.answer_name} is missing from labs/{lab.id}. Restore it with git, or init."
        return replace(Answer.from_text(str(lab.answer_path), ""), notes=[note])
    return read_answer(lab.answer_path, lab)


def answers_in(source: Path, suites: list[Suite]) -> dict[str, Answer]:
    """The answers in a file or folder, by lab id. Labs that have none there are left out."""
    if source.is_dir():
        found = {suite.lab.id: _in_folder(source, suite) for suite in suites}
        answers = {lab: answer for lab, answer in found.items() if answer}
    else:
        best = max(suites, key=lambda suite: _likeness(source, suite))
        fits = len(suites) == 1 or any(_likeness(source, best))
        answers = {best.lab.id: read_answer(source, best.lab)} if fits else {}
    if not answers:
        names = ", ".join(suite.lab.answer_name for suite in suites)
        raise InputError(f"--lab-from: {source} holds no answer to these labs ({names})")
    return answers


def _in_folder(folder: Path, suite: Suite) -> Answer | None:
    lab = suite.lab
    if (folder / "labs" / lab.id).is_dir():
        return own_answer(replace(lab, folder=folder / "labs" / lab.id))
    for path in (folder / lab.id / lab.answer_name, folder / lab.answer_name):
        if path.is_file():
            return read_answer(path, lab)
    files = [p for p in sorted(folder.iterdir()) if p.suffix.lower() in (".py", ".ipynb")]
    ranked = [(_likeness(path, suite), path) for path in files if path.is_file()]
    (share, _), path = max(ranked, default=((0.0, False), folder))
    return read_answer(path, lab) if share > 0.5 else None


def _likeness(path: Path, suite: Suite) -> tuple[float, bool]:
    """The share of the lab's functions that the file defines, and whether it has the lab's name."""
    parts = [part.node.name for found in suite.parts.values() for part in found]
    named = path.name == suite.lab.answer_name or suite.lab.id in (path.stem, path.parent.name)
    try:
        text = Answer.from_bytes(path.name, path.read_bytes()).source
    except OSError:
        text = ""
    return defined_share(text, parts or suite.tasks), named


def defined_share(text: str, names: Iterable[str]) -> float:
    """How many of `names` the text defines, from 0 to 1. It need not be valid Python."""
    wanted = set(names) - {"__init__"}
    return len(wanted & set(re.findall(r"(?:def|class)\s+(\w+)", text))) / max(len(wanted), 1)
