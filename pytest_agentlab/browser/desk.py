"""All that a lab's page asks of Python. Each request and each reply is JSON."""

import base64
import json
import os
import runpy
import sys
import traceback
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.answers.finding import parse_answer, read_answer
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.language import N_, Catalogue, _, speaking, translate
from pytest_agentlab.basics.results import LabResult, TaskResult
from pytest_agentlab.browser.runtime import NeedsMachine
from pytest_agentlab.learning.update.code import Unsure, merge
from pytest_agentlab.processes.lost import Cause
from pytest_agentlab.reports import scorecard
from pytest_agentlab.reports.pictures import NoPicture
from pytest_agentlab.reports.svg import svg
from pytest_agentlab.reports.terminal import next_step, word
from pytest_agentlab.reports.translation import translated

if TYPE_CHECKING:
    from pytest_agentlab.browser.grader import PageGrader
    from pytest_agentlab.browser.worker import Page

Reply = dict[str, Any]
_NEEDS_MACHINE = N_(
    "This needs a real machine: a browser has no git, threads or child processes. "
    "Download your answer, and run it where Python is installed."
)


class Desk:
    def __init__(self, folder: str, page: "Page") -> None:
        self._lab, self._page = Lab(Path(folder)), page
        self._catalogue = Catalogue.of([self._lab])

    def ask(self, name: str, arguments: str) -> str:
        """Call the method `name`. What the learner can mend comes back under "problem"."""
        with speaking(self._catalogue):
            try:
                return json.dumps(getattr(self, name)(**json.loads(arguments)))
            except (InputError, NoPicture, Unsure) as error:
                return json.dumps({"problem": translate(str(error))})

    def warm_up(self) -> Reply:
        return {"ready": bool(self._grader)}

    def check(
        self, files: dict[str, str], lost: dict[str, Cause], tasks: list[str] | None = None
    ) -> Reply:
        result = self._grader.grade(self._answer(files), lost, tasks).in_order_of(self._lab)
        shown, step = translated(result), next_step([result])
        return {
            "score": result.score,
            "next": step and step[1].id,
            "card": scorecard.html(scorecard.Card(result, advice=_lab_advice(result))),
            "tasks": {task.id: _task(result, task) for task in shown.tasks},
        }

    def picture(self, name: str, files: dict[str, str], lost: dict[str, Cause]) -> Reply:
        NeedsMachine.asked = False
        try:
            return {"svg": svg(self._grader.picture(name, self._answer(files), lost))}
        except NoPicture:
            if NeedsMachine.asked:
                return {"problem": _(_NEEDS_MACHINE)}
            raise

    def demo(self, files: dict[str, str]) -> Reply:
        """It changes this Python for good, so the page gives it one of its own."""
        from pytest_agentlab.sim.git import GitMissing

        self._answer(files)
        os.chdir(self._lab.course)
        sys.argv = [str(self._lab.folder / "demo.py")]
        sys.path.insert(0, str(self._lab.folder))
        try:
            runpy.run_path(sys.argv[0], run_name="__main__")
        except SystemExit as ended:
            print(ended.code if isinstance(ended.code, str) else "")
        except (GitMissing, NeedsMachine):
            NeedsMachine.asked = True
        except BaseException:
            traceback.print_exc(limit=-3)
        sys.stdout.flush()
        return {"problem": _(_NEEDS_MACHINE)} if NeedsMachine.asked else {}

    def read(self, name: str, content: str) -> Reply:
        """The code in a file from the learner's disk, which may be a notebook. It is in base64."""
        if name in self._lab.module_stubs:
            answer = Answer.from_bytes(name, base64.b64decode(content))
        else:
            answer = parse_answer(name, base64.b64decode(content), self._lab)
        return {"text": answer.source, "notes": [*map(translate, answer.notes)]}

    def update(self, old: str, new: str, own: str) -> Reply:
        """The learner's `own` code, with what has changed in the stub since they began."""
        merged = merge([old], [new], [own])
        return {"text": merged.cells[0], "notes": [*map(translate, merged.notes)]}

    @cached_property
    def _grader(self) -> "PageGrader":
        from pytest_agentlab.browser.grader import PageGrader

        return PageGrader(self._lab, self._page)

    def _answer(self, files: dict[str, str]) -> Answer:
        for name, text in files.items():
            (self._lab.folder / name).write_text(text, "utf-8", "replace")
        return read_answer(self._lab.answer_path, self._lab)


def _task(result: LabResult, task: TaskResult) -> Reply:
    advice = {"passed": _("Every check of this task passes."), "not_run": _(_NEEDS_MACHINE)}
    if task.status in ("todo", "blocked"):
        advice[task.status] = next(c.message for c in task.checks if c.status == task.status)
    card = scorecard.Card(result, task.id, advice=advice.get(task.status, ""))
    return {
        "status": task.status,
        "word": word(task.status),
        "checks": {check.id: check.status for check in task.checks},
        "card": scorecard.html(card),
    }


def _lab_advice(result: LabResult) -> str:
    if step := next_step([result]):
        return _("Next: {task}.").format(task=step[1].id)
    if elsewhere := [task.id for task in result.tasks if task.status == "not_run"]:
        text = _("Every check that a browser can run passes. These need a real machine: {tasks}.")
        return text.format(tasks=", ".join(elsewhere))
    return _("Every check passes. Download your answer to hand it in.")
