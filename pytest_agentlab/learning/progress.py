"""Where a learner stands in a course. A lab is graded again only if something in it has changed."""

import hashlib
from contextlib import suppress
from pathlib import Path

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.answers.finding import has_edited_modules, is_worked, own_answer
from pytest_agentlab.basics.course import Lab, find_labs
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.results import LabResult
from pytest_agentlab.learning.memory import recall, remember
from pytest_agentlab.processes.bundle import grader_digest
from pytest_agentlab.processes.client import Grader, open_grader
from pytest_agentlab.processes.direct import lab_fingerprint
from pytest_agentlab.reports.terminal import next_step


class Progress:
    """Keeps one grader running, for the lab that was graded last. Close it."""

    def __init__(self, course: Path) -> None:
        self.labs = find_labs(course)
        if not self.labs:
            raise InputError(f"{course / 'labs'} holds no lab")
        self.results: dict[str, LabResult] = {}  # of the labs that have been looked at
        self.problems: dict[str, str] = {}  # why a lab could not be graded
        self.paths: dict[str, str] = {}  # of the answers
        self._graders: dict[Lab, Grader] = {}  # at most one

    def survey(self) -> None:
        """Grade every lab that has been worked on."""
        for lab in self.labs:
            try:
                answer = own_answer(lab)
                if is_worked(answer, lab) or has_edited_modules(answer, lab):
                    self.grade(lab)
            except InputError as error:
                self.problems[lab.id] = str(error)

    def current(self) -> Lab | None:
        """The lab of the course's next step, as `pytest labs/` names it. None once all is done."""
        labs = {lab.id: lab for lab in self.labs}
        step = next_step([self.results[id] for id in labs if id in self.results])
        if step and step[0].started:
            return labs[step[0].id]
        return next((lab for lab in self.labs if not self.is_done(lab)), None)

    def is_done(self, lab: Lab) -> bool:
        return lab.id in self.results and next_step([self.results[lab.id]]) is None

    def grade(self, lab: Lab, *, afresh: bool = False) -> LabResult:
        lab = Lab(lab.folder)  # its files may have changed
        self.results.pop(lab.id, None)
        answer = own_answer(lab)
        key, name = _key(lab, answer), f"result-{lab.id}"
        known, result = recall(lab.course, name), None
        if known.get("key") == key and not afresh:
            with suppress(LookupError, TypeError):
                result = LabResult.from_json(known["result"])
        if result is None:
            result = self.grader(lab).grade(answer, shrink=True)
            # An error or a time-out may be the machine's doing.
            if not any(check.status == "error" or check.timed_out for check in result.checks):
                remember(lab.course, name, {"key": key, "result": result.to_json()})
        result = result.in_order_of(lab)
        self.problems.pop(lab.id, None)
        self.results[lab.id], self.paths[lab.id] = result, answer.path
        return result

    def grader(self, lab: Lab) -> Grader:
        if lab not in self._graders:
            self.close()
            self._graders = {lab: open_grader(lab)}
        return self._graders[lab]

    def close(self) -> None:
        for grader in self._graders.values():
            grader.close()


def _key(lab: Lab, answer: Answer) -> str:
    facts = answer, lab_fingerprint(lab), grader_digest()
    return hashlib.sha256(ascii(facts).encode()).hexdigest()
