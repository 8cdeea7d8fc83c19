"""The warm grader as its callers see it. Every front end grades through this."""

import tempfile
from collections.abc import Collection
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Protocol, Self, cast

import psutil

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.errors import GraderLost, InputError
from pytest_agentlab.basics.results import LabResult
from pytest_agentlab.basics.text import cut, printable
from pytest_agentlab.grading.checks import Check
from pytest_agentlab.processes.channel import Message
from pytest_agentlab.processes.children import Child, Link
from pytest_agentlab.processes.direct import Direct
from pytest_agentlab.processes.pictures import ask_for_picture
from pytest_agentlab.processes.supervisor import Supervisor
from pytest_agentlab.processes.watcher import WatchedWorker
from pytest_agentlab.reports import plots

# Seconds on the wall clock, far beyond what a busy machine needs.
_START, _FORK, _TIDY = 600.0, 60.0, 30.0


class Place(Protocol):
    """A lab, and how far its grader is isolated: `Direct`, or a `Sandbox`."""

    def start(self, folder: Path, resources: ExitStack) -> Child:
        """Start the grader's process and send it its settings. `folder` is for it alone."""

    def fingerprint(self, folder: Path) -> object:
        """Changes when the files that the grader has loaded do."""


def open_grader(lab: Lab, seed: int = 0, hidden: bool = False) -> "Grader":
    """A grader that runs answers with the user's own rights."""
    return Grader(Direct(lab, seed, hidden))


class Grader:
    """Grades any number of answers to one lab. Its process is started again whenever needed."""

    _folder: Path  # of the process that is running
    _fingerprint: object  # of the lab as that process has loaded it

    def __init__(self, place: Place) -> None:
        self._place = place
        self._resources = ExitStack()
        self._child: Child | None = None
        self._ready: Message | None = None  # what the process said once it had collected the lab
        self._aborted = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def checks(self) -> list[Check]:
        self._connect()
        return self._checks

    @property
    def blank(self) -> LabResult:
        """The result before there is an answer."""
        self._connect()
        return self._blank

    def grade(
        self,
        answer: Answer,
        tasks: Collection[str] | None = None,
        *,
        hidden_only: bool = False,
        stop_at_first: bool = False,
        shrink: bool = False,
    ) -> LabResult:
        """Run the checks of `tasks`, or all. `shrink` simplifies the first failure's input."""
        self.warm_up()
        with closing(Supervisor(self.blank, answer, self.new_worker, shrink=shrink)) as supervisor:
            for check in self.checks:
                if tasks is not None and check.task not in tasks:
                    continue
                if hidden_only and not check.hidden:
                    continue
                if supervisor.run(check).status != "passed" and stop_at_first:
                    break
        return supervisor.result

    def picture(self, name: str, answer: Answer) -> plots.Chart:
        self.warm_up()
        with closing(Supervisor(self.blank, answer, self.new_worker, shrink=False)) as supervisor:
            worker = cast(WatchedWorker | None, supervisor.worker())
            return ask_for_picture(worker, name, answer)

    def warm_up(self) -> None:
        """Start the process, without waiting for it, unless one runs with the lab as it is now."""
        if self._child and self._fingerprint == self._place.fingerprint(self._folder):
            return
        self.close()
        folder = tempfile.TemporaryDirectory(prefix="agentlab-", ignore_cleanup_errors=True)
        self._folder = Path(self._resources.enter_context(folder)).resolve()
        self._child = self._place.start(self._folder, self._resources)
        self._resources.callback(self._child.link.close)
        self._resources.callback(self._child.end)
        self._fingerprint = self._place.fingerprint(self._folder)

    def new_worker(self) -> WatchedWorker:
        child, ready = self._connect()
        link = Link() if ready["forks"] else child.link
        try:
            if ready["forks"]:
                with link.theirs:
                    child.link.channel.send_descriptors(link.descriptors)
            else:
                link.channel.send({})
            sender = link.channel.sender(_FORK)
            hello = self._reply(link, _FORK)
            pid, has_examples = sender or hello["pid"], ready["has_examples"]
            return WatchedWorker(link, pid, self._worker_ended, has_examples=has_examples)
        except BaseException as error:
            cause = link.last_words() or "its process was killed"
            self.close()
            link.close()
            if isinstance(error, OSError | EOFError | psutil.Error):
                raise GraderLost(cause) from None
            raise

    def abort(self) -> None:
        """From another thread: make `grade` end at once, with an error."""
        self._aborted = True
        if child := self._child:
            child.hang_up()

    def close(self) -> None:
        self._child = self._ready = None
        self._resources.close()

    def _connect(self) -> tuple[Child, Message]:
        if self._aborted:
            raise InputError("grading was interrupted")
        if self._child is None:
            self.warm_up()
        assert self._child
        if self._ready is None:
            try:
                ready = self._reply(self._child.link, _START)
            except (OSError, EOFError):
                cause = printable(cut(self._child.link.last_words(), 500))
                ready = {"error": f"the grader did not start: {cause or 'its process was killed'}"}
            if "error" in ready:
                self.close()
                raise InputError(ready["error"])
            self._ready, self._blank = ready, LabResult.from_json(ready["blank"])
            self._checks = [Check(**check) for check in ready["checks"]]
        return self._child, self._ready

    def _worker_ended(self) -> int | None:
        """The worker's exit code, once nothing is left of it. None if the grader went too."""
        assert self._child and self._ready
        reply: Message = {}
        try:
            if self._ready["forks"]:
                with suppress(OSError, EOFError):
                    reply = self._reply(self._child.link, _TIDY)
                return reply.get("code")
            return self._child.end()
        finally:
            if not reply.get("reusable"):
                self.close()

    @staticmethod
    def _reply(link: Link, seconds: float) -> Message:
        """A message of our own code, which may come in several pieces."""
        for _ in range(int(seconds)):
            if (message := link.channel.receive(1)) is not None:
                return message
        raise TimeoutError
