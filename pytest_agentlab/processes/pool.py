"""Several warm graders on this machine, each fed by a thread."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import TypeVar

from pytest_agentlab.processes.client import Grader, Place

_T = TypeVar("_T")


def processors() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    def __init__(self, place: Place, jobs: int) -> None:
        self._graders = [Grader(place) for _ in range(jobs)]
        self._idle: SimpleQueue[Grader] = SimpleQueue()
        for grader in self._graders:
            self._idle.put(grader)
        self._threads = ThreadPoolExecutor(jobs)

    def submit(self, job: Callable[[Grader], _T]) -> Future[_T]:
        """Call `job` with the next grader that is free."""

        def run() -> _T:
            grader = self._idle.get()
            try:
                return job(grader)
            finally:
                self._idle.put(grader)

        return self._threads.submit(run)

    def close(self) -> None:
        for grader in self._graders:
            grader.abort()
        self._threads.shutdown(cancel_futures=True)
        for grader in self._graders:
            grader.close()
