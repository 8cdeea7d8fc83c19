"""Grading on Dask. Each worker gets the lab once, and runs the same sandboxes as a local run."""

import logging
import threading
import time
import weakref
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from importlib import import_module
from typing import Any

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.versions import versions
from pytest_agentlab.classroom.local import Local, confined_or_accepted
from pytest_agentlab.processes.bundle import Bundle, grader_digest
from pytest_agentlab.reports.grades import Grade

_CONNECT, _WITHOUT_WORKERS = 5, 30  # seconds


class _Lab:
    """Lives in a worker's memory. Dask frees it when the client goes, and the sandboxes with it."""

    def __init__(self, bundle: Bundle, grader: str, unconfined: bool) -> None:
        self._bundle, self._grader, self._unconfined = bundle, grader, unconfined
        self._local: Local | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[Bundle, str, bool]]:
        return _Lab, (self._bundle, self._grader, self._unconfined)

    def grade(self, answer: Answer | None) -> Grade:
        worker = _dask().get_worker()
        if grader_digest() != self._grader:
            raise InputError(
                f"the worker {worker.address} has another version of pytest-agentlab, of Python "
                f"or of a library; it has {versions()}"
            )
        with self._lock:
            if self._local is None:
                isolation = confined_or_accepted(self._unconfined)
                self._local = Local(self._bundle, worker.state.nthreads, isolation)
                weakref.finalize(self, self._local.close)
        return self._local.submit(answer).result()


class Cluster:
    def __init__(self, bundle: Bundle, address: str, unconfined: bool) -> None:
        self._address, dask = address, _dask()
        for name in (
            "distributed",
            "distributed.client",
            "tornado",
        ):  # we say it ourselves
            logging.getLogger(name).setLevel(logging.CRITICAL)
        try:
            dask.comm.get_address_host_port(address)  # a client made with a bad one hangs at exit
            self._client = dask.Client(address, timeout=_CONNECT, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
        # A task's result, unlike scattered data, is made again if its worker is lost.
        self._lab = self._client.submit(_Lab, bundle, grader_digest(), unconfined, pure=False)
        self._executor = self._client.get_executor(pure=False)

    @property
    def jobs(self) -> int:
        deadline = time.monotonic() + _WITHOUT_WORKERS
        while not (threads := self._threads()):
            if time.monotonic() > deadline:
                raise InputError(f"{self._address} has no workers; start one with `dask worker`")
            time.sleep(0.2)
        return threads

    def submit(self, answer: Answer | None) -> Future[Grade]:
        outcome: Future[Grade] = Future()

        def relay(task: Future[Grade]) -> None:
            try:
                outcome.set_result(task.result())
            except CancelledError:
                outcome.set_exception(self._lost())
            except BaseException as error:
                cause = str(error) or type(error).__name__
                outcome.set_exception(InputError(f"the cluster could not grade: {cause}"))

        try:
            self._executor.submit(_Lab.grade, self._lab, answer).add_done_callback(relay)
        except Exception as error:
            raise InputError(f"the cluster could not grade: {error}") from None
        return outcome

    def close(self) -> None:
        self._client.close()

    def _threads(self) -> int:
        if self._client.status == "running":
            with suppress(OSError):
                return sum(self._client.nthreads().values())
        raise self._lost()

    def _lost(self) -> InputError:
        return InputError(f"lost the Dask scheduler at {self._address}; run this again to go on")


def _dask() -> Any:
    try:
        return import_module("distributed")
    except ImportError:
        raise InputError("--cluster needs Dask: pip install distributed") from None
