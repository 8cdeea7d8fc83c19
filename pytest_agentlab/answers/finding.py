"""Finding a lab's answer: in the lab's own folder, or where `--lab-from` points."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.answers.cells import is_notebook, read_notebook
from pytest_agentlab.answers.functions import functions, is_empty, task_parts
from pytest_agentlab.answers.notebooks import GIVEN, LEFT_OUT, join
from pytest_agentlab.answers.statements import code_of, parse
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.encodings import decode
from pytest_agentlab.basics.errors import InputError


def parse_answer(path: str, data: bytes, lab: Lab) -> Answer:
    """The answer in a Python file or a notebook. A damaged notebook is an `InputError`."""
    answer = Answer.from_bytes(path, data)
    if not is_notebook(path, answer.source):
        return answer
    joined = join(path, read_notebook(answer.name, answer.source).cells, lab.stub, answer.sha256)
    return replace(joined, notes=answer.notes + joined.notes)


def read_answer(path: Path, lab: Lab) -> Answer:
    return parse_answer(str(path), _read(path), lab)


def is_worked(answer: Answer, lab: Lab) -> bool:
    """Whether someone has begun on a task. Comments and changes to given code do not count."""
    stub = lab.stub
    if answer.source.strip() in ("", stub.strip()):
        return False
    try:
        found = list(functions(parse(answer.source).body))
        given = list(functions(parse(stub).body))
        known = {code_of(part.node) for part in given}
        new = {p.node.name for p in found if not is_empty(p.node) and code_of(p.node) not in known}
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return True
    todo = {part.node.name for part in given if part.todo}
    if answer.places is not None and f"\n{LEFT_OUT}" in answer.source:
        return True
    # If a task's function is missing, a function with a new name may be that task, renamed.
    gone = todo - set(_defined(own_code(answer)))
    return bool(new & todo or ((gone or not todo) and new - {p.node.name for p in given}))


def own_code(answer: Answer) -> str:
    """The source without what was taken from the stub to fill a notebook's gaps."""
    if answer.places is None:
        return answer.source
    lines = zip(answer.source.split("\n"), answer.places, strict=False)
    return "\n".join(line for line, place in lines if not place.startswith(GIVEN))


def defined_share(text: str, names: Iterable[str]) -> float:
    """How many of `names` the text defines, from 0 to 1. It need not be valid Python."""
    wanted = set(names) - {"__init__"}
    return len(wanted & set(_defined(text))) / max(len(wanted), 1)


def own_answer(lab: Lab, course: Path | None = None) -> Answer:
    """What the learner has written for this lab in their copy of the course: file or notebook."""
    file, notebook = (
        (course or lab.course) / path.relative_to(lab.course)
        for path in (lab.answer_path, lab.notebook_path)
    )
    if file.exists():
        answer = read_answer(file, lab)
    else:
        note = f"{lab.answer_name} is missing from labs/{lab.id}. Restore it with git, or init."
        answer = replace(Answer.from_text(str(file), ""), notes=[note])
    try:
        data = edited_notebook(notebook)
        other = parse_answer(str(notebook), data, lab) if data else None
    except InputError as error:
        return _noted(answer, f"{error}. So {answer.name} was graded.")
    return _choose([answer, other], lab) if other else answer


def edited_notebook(path: Path) -> bytes | None:
    """The notebook's bytes, unless it is missing or its code is as handed out."""
    if not path.exists():
        return None
    data = _read(path)
    text = decode(data)
    untouched = is_notebook(path.name, text) and read_notebook(path.name, text).untouched
    return None if untouched else data


def answers_in(source: Path, tasks: dict[Lab, list[str]]) -> dict[str, Answer]:
    """The answers in a file or folder, by lab id. Labs that have none there are left out."""
    if source.is_dir():
        found = {lab.id: _in_folder(source, lab, tasks[lab]) for lab in tasks}
        answers = {lab: answer for lab, answer in found.items() if answer}
    else:
        code = _code_in(source)
        likeness = {lab: _likeness(source, code, lab, tasks[lab]) for lab in tasks}
        best = max(likeness, key=likeness.__getitem__)
        fits = len(tasks) == 1 or any(likeness[best])
        answers = {best.id: read_answer(source, best)} if fits else {}
    if not answers:
        names = ", ".join(lab.answer_name for lab in tasks)
        raise InputError(f"--lab-from: {source} holds no answer to these labs ({names})")
    return answers


def _in_folder(folder: Path, lab: Lab, tasks: list[str]) -> Answer | None:
    if (folder / "labs" / lab.id).is_dir():
        return own_answer(lab, folder)
    if (path := folder / lab.id / lab.answer_name).is_file():
        paths = [path, *sorted(path.parent.glob("*.ipynb"))]
    else:
        paths = [p for p in sorted(folder.iterdir()) if p.suffix.lower() in (".py", ".ipynb")]
    ranked, damaged = [], []
    for path in filter(Path.is_file, paths):
        try:
            share, *_ = _likeness(path, _code_in(path), lab, tasks)
        except InputError as error:
            if path.stem in (lab.id, Path(lab.answer_name).stem):
                damaged.append(error)
            continue
        if share > 0.5 or path.name in (lab.answer_name, lab.notebook_path.name):
            ranked.append((path.name != lab.answer_name, -share, path.suffix != ".py", path))
    answers = [read_answer(path, lab) for *_, path in sorted(ranked)]
    if damaged and not any(is_worked(answer, lab) for answer in answers):
        raise damaged[0]
    return _choose(answers, lab) if answers else None


def _choose(answers: list[Answer], lab: Lab) -> Answer:
    """The first worked answer, with a note on what was passed over."""
    worked = [answer for answer in answers if is_worked(answer, lab)] if len(answers) > 1 else []
    if len(worked) > 1:
        note = f"{worked[1].name} has work in it too, but {worked[0].name} was graded."
        return _noted(worked[0], f"{note} To grade the other, use --lab-from.")
    if worked and worked[0] is not answers[0]:
        note = f"Graded {worked[0].name}, since {answers[0].name} has no work in it."
        return _noted(worked[0], note)
    return answers[0]


def _likeness(path: Path, code: str, lab: Lab, tasks: list[str]) -> tuple[float, bool, bool]:
    """The share of the lab's functions that the file defines, then whether its path fits."""
    names = [part.node.name for found in task_parts(lab.stub, tasks).values() for part in found]
    named_after_lab = lab.id in (path.stem, path.parent.name)
    return defined_share(code, names or tasks), named_after_lab, path.name == lab.answer_name


def _code_in(path: Path) -> str:
    text = decode(_read(path))
    if is_notebook(path.name, text):
        return "\n".join(cell.source for cell in read_notebook(path.name, text).cells)
    return text


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def _defined(text: str) -> list[str]:
    return re.findall(r"(?:def|class)\s+(\w+)", text)


def _noted(answer: Answer, note: str) -> Answer:
    return replace(answer, notes=[note, *answer.notes])
