"""What a worker may spend on one check, measured from outside."""

import time
from contextlib import suppress
from typing import Literal

import psutil

MEMORY = 400 << 20  # on top of what a worker starts with; in all, under Gradescope's 768 MB
_BUSY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


class Budget:
    """Counts CPU time, and time in which the worker and its children all sleep.

    Time spent queueing for a processor is free, so a busy machine fails nobody. A generous limit
    on the wall clock backs this up.
    """

    def __init__(self, worker: psutil.Process, seconds: float, memory: int) -> None:
        self._worker, self._left, self._allowed = worker, seconds, memory
        self._sampled = time.monotonic()
        self._idle = psutil.cpu_times().idle
        self._deadline = self._sampled + 60 + 10 * seconds
        self._cpu, _, _ = self._sample()

    def exceeded(self) -> Literal["time", "memory"] | None:
        """Take a sample. Returns "time" or "memory" once there is none left."""
        cpu, memory, busy = self._sample()
        now, idle = time.monotonic(), psutil.cpu_times().idle
        # After a long gap the whole machine was asleep, which is not the answer's doing.
        waited = min(now - self._sampled, 0.25)
        if not psutil.LINUX:
            # Here psutil calls a sleeping process "running". But while a processor is free, a
            # process that does not run is not queueing for one.
            waited = min(waited, idle - self._idle)
        elif busy:
            waited = 0
        self._deadline += max(0, now - self._sampled - 5)
        self._left -= max(cpu - self._cpu, waited)
        self._cpu, self._sampled, self._idle = cpu, now, idle
        if memory > self._allowed:
            return "memory"
        return "time" if self._left <= 0 or now > self._deadline else None

    def _sample(self) -> tuple[float, int, bool]:
        cpu, memory, busy, family = 0.0, 0, False, []
        with suppress(psutil.Error):
            family = [self._worker, *self._worker.children(recursive=True)]
        for process in family:
            with suppress(psutil.Error, OSError):
                cpu += sum(process.cpu_times()[:4])
                busy = busy or (psutil.LINUX and _is_busy(process))
                # A forked child shares most of its pages; count only what it adds.
                own = process is self._worker
                memory += process.memory_info().rss if own else process.memory_full_info().uss
        return cpu, memory, busy


def _is_busy(process: psutil.Process) -> bool:
    if process.status() in _BUSY:
        return True
    if process.num_threads() > 1:
        return any(psutil.Process(each.id).status() in _BUSY for each in process.threads()[:50])
    return False
