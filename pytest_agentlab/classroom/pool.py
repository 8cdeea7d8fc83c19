"""Several sandboxes on this machine, each fed by a thread."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from typing import Protocol

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.classroom.bundle import Bundle
from pytest_agentlab.classroom.isolation import best_isolation
from pytest_agentlab.classroom.sandbox import Sandbox
from pytest_agentlab.reports.grades import Grade


class Graders(Protocol):
    """Where a class is graded: here, or on a cluster."""

    @property
    def jobs(self) -> int:
        """How many answers can be graded at once just now. An `InputError` if none can."""

    def submit(self, answer: Answer | None) -> Future[Grade]: ...

    def close(self) -> None: ...


class Pool:
    def __init__(self, bundle: Bundle, jobs: int, private: Sequence[Path] = ()) -> None:
        self.jobs = jobs
        self._sandboxes = [Sandbox(bundle, private, best_isolation()) for _ in range(jobs)]
        self._idle: SimpleQueue[Sandbox] = SimpleQueue()
        for sandbox in self._sandboxes:
            self._idle.put(sandbox)
        self._threads = ThreadPoolExecutor(jobs)

    def grade(self, answer: Answer | None) -> Grade:
        sandbox = self._idle.get()
        try:
            return sandbox.grade(answer)
        finally:
            self._idle.put(sandbox)

    def submit(self, answer: Answer | None) -> Future[Grade]:
        return self._threads.submit(self.grade, answer)

    def close(self) -> None:
        for sandbox in self._sandboxes:
            sandbox.abort()
        self._threads.shutdown(cancel_futures=True)
        for _ in self._sandboxes:
            self._idle.get().close()
