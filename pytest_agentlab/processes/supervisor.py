"""Grading one answer. This side owns the deadlines and the score; a worker only gives verdicts."""

import gc
import tempfile
import warnings
from collections import Counter
from contextlib import suppress
from dataclasses import replace

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.results import STATUSES, CheckResult, LabResult
from pytest_agentlab.basics.text import cut, printable
from pytest_agentlab.grading import examples
from pytest_agentlab.grading.checks import TIME_OUTS_PER_TASK, Check, Suite, fill, given_up
from pytest_agentlab.grading.explain import Verdict, compose
from pytest_agentlab.grading.loader import left_out
from pytest_agentlab.processes.process import IMPORT, Lost, Worker, can_fork
from pytest_agentlab.processes.scratch import Scratch
from pytest_agentlab.processes.worker import Job
from pytest_agentlab.sim.clock import Clock

_START, _STATEMENT = 60.0, 2.0  # seconds of budget
_MOST_LOST_LINES = 8
_OUTPUT_READ, _OUTPUT_KEPT = 20_000, 2000  # for pytest -s, and in a result


class Supervisor:
    """Runs checks against one answer, replacing the worker whenever it is lost."""

    def __init__(
        self, suite: Suite, answer: Answer, planned: list[Check], *, shrink: bool = False
    ) -> None:
        """`planned` are the checks likely to run. `shrink` simplifies the first failure's input."""
        self.suite, self.answer = suite, answer
        self.printed = ""  # by the last check
        self._planned, self._shrink = planned, shrink
        self._blank = suite.blank(answer)
        self._done: dict[str, CheckResult] = {}
        self._time_outs: Counter[str] = Counter()
        self._lost_lines: list[int] = []
        self._unloadable: Verdict | None = None
        self._scratch: Scratch | None = None
        self._worker: Worker | None = None
        self._asked: list[str] = []  # the checks whose verdicts it still owes
        stub = suite.lab.manifest.stub if suite.lab.manifest else None
        self._untouched = stub is not None and answer.source.rstrip() == stub.rstrip()

    @property
    def result(self) -> LabResult:
        return fill(self._blank, self._done)

    @property
    def remarks(self) -> tuple[list[str], list[str]]:
        """The notes and the reasons for review so far."""
        return self._blank.notes, self._blank.review

    def run(self, check: Check) -> CheckResult:
        self.printed = ""
        if self._is_hopeless(check.task):
            result = given_up(check.blank())
        elif self._untouched and (verdict := self._still_to_do(check)):
            result = self._record(check, verdict)
        else:
            result = self._try(check)
        self._done[check.id] = result
        return result

    def close(self) -> None:
        try:
            if self._worker and self.suite.has_wide_fixtures:
                self._worker.send({})  # it tears them down, and exits
                with suppress(Lost):
                    self._worker.wait(_STATEMENT)
        finally:
            self._retire()
            if self._scratch:
                self._scratch.remove()

    def _is_hopeless(self, task: str) -> bool:
        """An unscored task runs the others' code, so it is spared once any of that has hung."""
        if not self._time_outs:
            return False
        scored = any(check.points for check in self.suite.checks if check.task == task)
        return self._time_outs[task] >= TIME_OUTS_PER_TASK or not scored

    def _still_to_do(self, check: Check) -> Verdict | None:
        """The verdict on an untouched stub, which needs no worker."""
        parts = self.suite.parts[check.task]
        if parts and parts[0].todo:
            return Verdict(
                "todo", f"{parts[0].node.name} is still to do.", line=parts[0].node.lineno
            )
        if not check.points:
            return Verdict("blocked", "Needs the other tasks, which are still to do.")
        return None  # points for given code: only running it can tell

    def _try(self, check: Check) -> CheckResult:
        try:
            verdict = self._verdict(check, shrink=False)
        except Lost as lost:
            verdict = Verdict(
                "failed", compose(str(lost), self.answer, lost.line, {}), line=lost.line
            )
            verdict.review = [str(lost)] * lost.forged
            self._time_outs.update([check.task] * lost.timed_out)
            return replace(self._record(check, verdict), timed_out=lost.timed_out)
        result = self._record(check, verdict)
        if verdict.status == "failed" and self._shrink:
            self._shrink = False
            if examples.is_property(check.item) and not check.hidden and not verdict.review:
                with suppress(Lost):  # the verdict stands; this only looks for a simpler input
                    simpler = self._verdict(check, shrink=True)
                    result = self._record(check, simpler) if simpler.status == "failed" else result
        return result

    def _record(self, check: Check, verdict: Verdict) -> CheckResult:
        self._remark([], verdict.review)
        result = replace(check.blank(), status=verdict.status)
        if verdict.status == "passed" and not verdict.note:
            return result
        if verdict.status == "failed":
            result = replace(result, hint=check.hint)
        if check.hidden and verdict.status in ("failed", "error"):
            broke = "failed" if verdict.status == "failed" else "could not run"
            return replace(result, message=f"This hidden check {broke}.")
        return replace(
            result,
            message=_clean(verdict.message, 8000),
            hint=_clean(verdict.hint, 1000) or result.hint,
            line=verdict.line,
            note="" if check.hidden else _clean(verdict.note, 1000),
            output=printable(self.printed[-_OUTPUT_KEPT:]) if verdict.status == "failed" else "",
        )

    def _remark(self, notes: list[str], review: list[str]) -> None:
        for known, new in zip(self.remarks, (notes, review), strict=True):
            for text in (_clean(str(text), 1000) for text in new[:20]):
                if text not in known:
                    known.append(text)

    def _verdict(self, check: Check, *, shrink: bool) -> Verdict:
        if self._asked[:1] not in ([], [check.id]):  # the worker has gone ahead the wrong way
            self._retire()
        while self._worker is None and self._unloadable is None:
            self._start()
        if self._worker is None:
            assert self._unloadable
            return self._unloadable
        worker = self._worker
        draw = examples.is_property(check.item) and not worker.forked
        if not self._asked:
            self._asked = [
                check.id,
                *(self._following(check) if worker.forked and not shrink else []),
            ]
            worker.send({"checks": self._asked, "shrink": shrink, "draw": draw})
        try:
            message = worker.wait(_START if draw else check.timeout)
            if draw and "drawn" in message:  # drawing is our work, and off the answer's budget
                message = worker.wait(check.timeout)
            verdict = _read(message, check)
            if verdict is None:
                raise worker.lose("forged")
        except Lost:
            self._retire()
            raise
        self._asked = self._asked[1:] if worker.going_on else []
        if not worker.going_on:
            self.printed = worker.printed(_OUTPUT_READ)
        if verdict.retire:
            self._retire()
        return verdict

    def _following(self, check: Check) -> list[str]:
        """The checks that the worker may go on with by itself, for as long as they pass."""
        later = self._planned[self._planned.index(check) + 1 :] if check in self._planned else []
        return [each.id for each in later if not self._is_hopeless(each.task)]

    def _start(self) -> None:
        """Start a worker and load the answer. A line that loses it is left out next time."""
        self._scratch = self._scratch or Scratch()
        if can_fork():
            prepare(self.suite, self._planned)
        worker = self._worker = Worker(
            Job(self.suite, self.answer, self._scratch, self._lost_lines)
        )
        at, started = None, False
        try:
            worker.pid, started = worker.wait(_START)["pid"], True
            message = worker.wait(IMPORT)
            while "at" in message:
                at = message
                message = worker.wait(_STATEMENT)
            if not all(isinstance(message.get(key), list) for key in ("notes", "review")):
                raise worker.lose("forged")
        except Lost as lost:
            self._retire()
            self._remark([], [str(lost)] * lost.forged)
            if at and type(at.get("line")) is int and len(self._lost_lines) < _MOST_LOST_LINES:
                self._lost_lines.append(at["at"])
                self._remark([left_out(self.answer, at["line"], str(lost))], [])
            elif started:
                self._unloadable = Verdict("failed", f"{self.answer.name} cannot be loaded. {lost}")
            else:
                cause = self.printed.strip().rpartition("\n")[2] or lost
                self._unloadable = Verdict("error", f"The grader's worker did not start: {cause}")
            return
        self._remark(message["notes"], message["review"])
        worker.printed(0)

    def _retire(self) -> None:
        self._asked = []
        if self._worker:
            self._worker.end()
            self.printed = self._worker.printed(_OUTPUT_READ) or self.printed
            self._worker.close()
            self._worker = None


def prepare(suite: Suite, checks: list[Check]) -> None:
    """Do once, here, what every forked worker would otherwise repeat."""
    if waiting := [check for check in checks if check not in suite.prepared]:
        gc.freeze()  # what is loaded by now stays, and need not be searched for garbage again
        for check in waiting:
            # The worker meets any error again, and reports a broken check.
            with suppress(Exception), warnings.catch_warnings(action="ignore"):
                examples.drawn(check.item, suite.seed)
        suite.prepared.update(waiting)
        _ = suite.parts, suite.internals, suite.has_wide_fixtures
        _ = [check.is_plain for check in waiting], tempfile.gettempdir()
    Clock.warm_up()


def _read(message: dict[str, object], check: Check) -> Verdict | None:
    """The verdict in a worker's message, unless it is none that our worker would send."""
    shape = {name: type(value) for name, value in vars(Verdict("passed")).items()}
    shape["line"] = int if message.get("line") else type(None)
    if message.pop("check", None) != check.id or message.get("status") not in STATUSES:
        return None
    if {name: type(value) for name, value in message.items()} != shape:
        return None
    return Verdict(**message)  # type: ignore[arg-type]


def _clean(text: str, limit: int) -> str:
    return printable(cut(text, limit))
