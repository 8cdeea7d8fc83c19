"""Grading one answer. This side owns the score; a worker only gives verdicts."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Protocol

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.errors import GraderLost
from pytest_agentlab.basics.results import CheckResult, LabResult
from pytest_agentlab.basics.text import cut, printable
from pytest_agentlab.grading.checks import TIME_OUTS_PER_TASK, Check, fill, given_up
from pytest_agentlab.grading.verdicts import Verdict, compose, left_out
from pytest_agentlab.processes.lost import Lost

_MOST_LOST_STATEMENTS = 8
_OUTPUT_KEPT = 2000


class AnyWorker(Protocol):
    """A watched process or, under a debugger, this one. `load` and `run` may raise `Lost`."""

    printed: str  # by the last check

    def load(self, answer: Answer, skip: list[int]) -> tuple[list[str], list[str]]: ...

    def run(self, check: Check, *, shrink: bool) -> Verdict: ...

    def end(self) -> None: ...


class Supervisor:
    """Runs checks against one answer, replacing the worker whenever it is lost."""

    def __init__(
        self, blank: LabResult, answer: Answer, new_worker: Callable[[], AnyWorker], *, shrink: bool
    ) -> None:
        """With `shrink`, the input of the first failure is made as simple as it can be."""
        self.answer = answer
        self.notes, self.review = list(answer.notes), list(answer.review)
        self.printed = ""  # by the last check
        self._blank, self._new_worker, self._shrink = blank, new_worker, shrink
        self._done: dict[str, CheckResult] = {}
        self._time_outs: Counter[str] = Counter()
        self._skipped: list[int] = []  # the top-level statements that have lost a worker
        self._unloadable: Verdict | None = None
        self._worker: AnyWorker | None = None
        self._grader_was_lost = False

    @property
    def result(self) -> LabResult:
        return replace(
            fill(self._blank, self._done),
            answer=self.answer.name,
            sha256=self.answer.sha256,
            notes=self.notes,
            review=self.review,
        )

    def run(self, check: Check) -> CheckResult:
        self.printed = ""
        try:
            result = given_up(check.blank()) if self._is_hopeless(check.task) else self._try(check)
        except GraderLost:
            if self._grader_was_lost:
                raise
            # The first loss may be the machine's doing, so the check gets another try.
            self._grader_was_lost = True
            self.close()
            return self.run(check)
        self._done[check.id] = result
        return result

    def worker(self) -> AnyWorker | None:
        """A worker that has loaded the answer, or None if none can."""
        while self._worker is None and self._unloadable is None:
            self._worker = self._new_worker()
            try:
                self._remark(*self._worker.load(self.answer, self._skipped))
            except Lost as lost:
                self.close()
                self._leave_out(lost)
        return self._worker

    def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.end()

    def _leave_out(self, lost: Lost) -> None:
        """Have the next worker skip the statement that lost this one."""
        if lost.cause == "forged":
            self._remark([], [str(lost)])
        if lost.line and lost.statement is not None and len(self._skipped) < _MOST_LOST_STATEMENTS:
            self._skipped.append(lost.statement)
            self._remark([left_out(self.answer, lost.line, str(lost))], [])
        else:
            self._unloadable = Verdict("failed", f"{self.answer.name} cannot be loaded. {lost}")
            self._remark([self._unloadable.message], [])

    def _is_hopeless(self, task: str) -> bool:
        """An unscored task runs the other tasks' code, so it is not tried once any has hung."""
        if not self._time_outs:
            return False
        scored = any(each.max_score for each in self._blank.tasks if each.id == task)
        return self._time_outs[task] >= TIME_OUTS_PER_TASK or not scored

    def _try(self, check: Check) -> CheckResult:
        try:
            verdict = self._verdict(check, shrink=False)
        except Lost as lost:
            message = compose(str(lost), self.answer, lost.line, {})
            review = [str(lost)] if lost.cause == "forged" else []
            result = self._record(check, Verdict("failed", message, line=lost.line, review=review))
            if lost.cause == "time":
                self._time_outs[check.task] += 1
            return replace(result, timed_out=lost.cause == "time")
        result = self._record(check, verdict)
        if verdict.status == "failed" and self._shrink:
            self._shrink = False
            if check.is_property and not verdict.review:
                with suppress(Lost):  # the verdict stands; this only looks for a simpler input
                    simpler = self._verdict(check, shrink=True)
                    result = self._record(check, simpler) if simpler.status == "failed" else result
        return result

    def _verdict(self, check: Check, *, shrink: bool) -> Verdict:
        if (worker := self.worker()) is None:
            assert self._unloadable
            return self._unloadable
        try:
            verdict = worker.run(check, shrink=shrink)
        except Lost:
            self.close()
            raise
        finally:
            self.printed = worker.printed
        if verdict.retire:
            self.close()
        return verdict

    def _record(self, check: Check, verdict: Verdict) -> CheckResult:
        self._remark([], verdict.review)
        failed = verdict.status == "failed"
        result = replace(check.blank(), status=verdict.status, hint=check.hint if failed else "")
        return replace(
            result,
            message=_clean(verdict.message, 8000),
            hint=_clean(verdict.hint, 1000) or result.hint,
            line=self.answer.main_line(verdict.line),
            note=_clean(verdict.note, 1000),
            output=printable(self.printed[-_OUTPUT_KEPT:]) if failed else "",
        )

    def _remark(self, notes: list[str], review: list[str]) -> None:
        for known, new in ((self.notes, notes), (self.review, review)):
            for text in (_clean(str(text), 1000) for text in new[:20]):
                if text not in known:
                    known.append(text)


def _clean(text: str, limit: int) -> str:
    return printable(cut(text, limit))
