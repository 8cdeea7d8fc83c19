"""`pytest labs/`: hands marked checks to the supervisor, and shows the scoreboard.

The plugin registers this only once it has met a lab. Under xdist each process grades its share,
and the results travel on pytest's own reports to the one that prints.
"""

import gc
import json
import os
import sys
import time
from collections.abc import Generator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

import pytest

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.answers.finding import answers_in, own_answer
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.language import Catalogue, speaking
from pytest_agentlab.basics.results import CheckResult, LabResult, course_json
from pytest_agentlab.basics.text import inert, printable
from pytest_agentlab.grading.checks import Check, blank_result, fill, tasks_of
from pytest_agentlab.grading.collect import Collector
from pytest_agentlab.grading.suite import Suite
from pytest_agentlab.internals.pytest_private import hide_percentage
from pytest_agentlab.processes import server
from pytest_agentlab.processes.client import Grader
from pytest_agentlab.processes.direct import Direct
from pytest_agentlab.processes.inprocess import UnwatchedWorker
from pytest_agentlab.processes.supervisor import AnyWorker, Supervisor
from pytest_agentlab.reports.terminal import WORDS, render


class _LabRun:
    """One lab's grader and supervisor, for as long as pytest is at its checks."""

    def __init__(self, suite: Suite, answer: Answer, *, in_process: bool) -> None:
        self.suite = suite
        main = partial(server.main, suite=suite)
        self._grader = Grader(Direct(suite.lab, suite.seed, many=False, main=main))
        self.unwatched = UnwatchedWorker(suite) if in_process else None
        blank = blank_result(suite.lab, suite.checks)
        self.supervisor = Supervisor(blank, answer, self._new_worker, shrink=True)
        self._trouble = ""  # of ours or the machine's, which ends the grading of this lab

    def run(self, check: Check) -> CheckResult:
        try:
            if not self._trouble:
                return self.supervisor.run(check)
        except (InputError, OSError) as error:
            self._trouble = f"This check could not run: {error}"
        return replace(check.blank(), status="error", message=self._trouble)

    def close(self) -> None:
        with self._grader:
            self.supervisor.close()

    def _new_worker(self) -> AnyWorker:
        return self.unwatched or self._grader.new_worker()


class Dispatcher:
    """The plugin that takes checks out of pytest's loop, and hands them to a supervisor."""

    def __init__(self, config: pytest.Config, collector: Collector, source: Path | None) -> None:
        self._config, self._collector, self._source = config, collector, source
        self._answers: dict[str, Answer] = {}
        self._checks: dict[str, tuple[Suite, Check]] = {}  # by node id
        self._run: _LabRun | None = None
        # The blank results, until a report has carried them.
        self.plan: dict[str, Any] | None = None

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None]:
        yield
        try:
            left_out = self._read_labs() | self._collector.broken
        except InputError as error:
            items.clear()
            if not hasattr(self._config, "workerinput"):
                raise pytest.UsageError(str(error)) from None
            report = pytest.CollectReport("labs", "failed", str(error), [])
            self._config.hook.pytest_collectreport(report=report)
            return
        items[:] = [item for item in items if item.path.parent not in left_out]
        # Checks keep their own order, whichever plugin has shuffled them.
        order = {nodeid: place for place, nodeid in enumerate(self._checks)}
        ours = sorted((i for i in items if i.nodeid in order), key=lambda i: order[i.nodeid])
        items[:] = [ours.pop(0) if item.nodeid in order else item for item in items]

    def _read_labs(self) -> set[Path]:
        suites = self._collector.suites(self._config, self._config.getoption("lab_seed"))
        if not suites:
            return set()
        if self._source:
            self._answers = answers_in(self._source, {s.lab: tasks_of(s.checks) for s in suites})
        else:
            self._answers = {suite.lab.id: own_answer(suite.lab) for suite in suites}
        graded = [suite for suite in suites if suite.lab.id in self._answers]
        self._checks = {s.items[c.id].nodeid: (s, c) for s in graded for c in s.checks}
        remarks = []
        if left := [suite.lab.id for suite in suites if suite not in graded]:
            remarks.append(f"No answer there, so not graded: {', '.join(left)}.")
        if reason := _observer(self._config):
            remarks.append(f"Under {reason}, checks run in-process: nothing stops a hang.")
        self.plan = {
            "labs": [self._new_run(suite).supervisor.result.to_json() for suite in graded],
            "paths": {lab: answer.path for lab, answer in self._answers.items()},
            "folders": {suite.lab.id: str(suite.lab.folder) for suite in graded},
            "remarks": remarks,
        }
        return {suite.lab.folder for suite in suites if suite not in graded}

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> bool | None:
        if item.path.parent.parent.name == "labs":
            self._collector.imports.switch_to(item.path.parent)
        if item.nodeid not in self._checks or self._config.getoption("setuponly", False):
            return None
        if cancel := getattr(self._config.hook, "pytest_timeout_cancel_timer", None):
            cancel(item=item)  # pytest-timeout would stop the supervisor, not the answer
        suite, check = self._checks[item.nodeid]
        item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        if self._run is None or self._run.suite is not suite:
            self._close()
            self._run = self._new_run(suite)
        suite.caller.tear_down(item)  # a worker must not inherit the fixtures of an ordinary test
        log = item.ihook.pytest_runtest_logreport
        log(report=_report(item, "setup"))
        report = self._grade(item, self._run, check)
        log(report=report)
        if worker := self._run.unwatched:
            if report.failed and self._config.getoption("usepdb") and worker.runner.error:
                _debug(item, worker.runner.error, report)
            suite.caller.tear_down()
        log(report=_report(item, "teardown"))
        item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    def _new_run(self, suite: Suite) -> _LabRun:
        answer = self._answers[suite.lab.id]
        return _LabRun(suite, answer, in_process=bool(_observer(self._config)))

    def _grade(self, item: pytest.Item, run: _LabRun, check: Check) -> pytest.TestReport:
        report, start = _report(item, "call"), time.perf_counter()
        result, supervisor = run.run(check), run.supervisor
        report.duration, report.stop = time.perf_counter() - start, time.time()
        if result.status != "passed":
            report.outcome = "failed"
            report.longrepr = result.explanation
        if printed := inert(printable(supervisor.printed)):
            report.sections.append(("Captured stdout call", printed))
            if self._config.getoption("capture") == "no":
                sys.stdout.write(printed)
        vars(report)["agentlab"] = {
            "lab": run.suite.lab.id,
            "check": result.to_json(),
            "plan": self.plan,
            "notes": list(supervisor.notes),
            "review": list(supervisor.review),
        }
        self.plan = None
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self._close()
        if self.only_checks(session.items) and not _observer(self._config):
            # pytest ends by sweeping all memory, several times, for what its tests left behind.
            gc.freeze()  # None of them ran in this process.

    def _close(self) -> None:
        if self._run:
            self._run.close()
            self._run = None

    def only_checks(self, items: list[pytest.Item]) -> bool:
        return bool(items) and all(item.nodeid in self._checks for item in items)


def _report(item: pytest.Item, when: Literal["setup", "call", "teardown"]) -> pytest.TestReport:
    return pytest.TestReport.from_item_and_call(item, pytest.CallInfo.from_call(lambda: None, when))


def _debug(item: pytest.Item, error: BaseException, report: pytest.TestReport) -> None:
    def again() -> None:
        raise error

    call = pytest.CallInfo.from_call(again, "call")
    item.ihook.pytest_exception_interact(node=item, call=call, report=report)


def _observer(config: pytest.Config) -> str | None:
    """What is watching this process, and could not follow a check into a worker."""
    for option, flag in {"usepdb": "--pdb", "trace": "--trace", "cov_source": "--cov"}.items():
        if config.getoption(option, None) and not (flag == "--cov" and config.getoption("no_cov")):
            return flag
    return "a debugger" if sys.gettrace() or "pydevd" in sys.modules else None


class Scoreboard:
    """The plugin that gathers results, writes the JSON and prints."""

    def __init__(self, config: pytest.Config, dispatcher: Dispatcher | None) -> None:
        self._config, self._dispatcher = config, dispatcher
        self._plan: dict[str, Any] | None = None
        self._reports: list[dict[str, Any]] = []
        self._labs: list[LabResult] = []

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        option = self._config.getoption
        stops = session.testsfailed and not option("continue_on_collection_errors")
        if self._dispatcher and not (stops or option("collectonly") or option("setuponly", False)):
            self._plan = self._dispatcher.plan
            terminal = self._config.pluginmanager.get_plugin("terminalreporter")
            if terminal and self._dispatcher.only_checks(session.items):
                terminal.showfspath = False  # the scoreboard has a line for each lab
                hide_percentage(terminal)  # it would read as a score

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if carried := getattr(report, "agentlab", None):
            self._plan = self._plan or carried["plan"]
            self._reports.append(carried)

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, Any] | None:
        carried = getattr(report, "agentlab", None)
        if not carried or carried["check"]["status"] in ("passed", "failed"):
            return None
        word = WORDS[carried["check"]["status"]]
        if word == "error":
            return word, "E", word.upper()
        quiet = self._config.get_verbosity() <= 0
        return word, "", "" if quiet else (word.upper(), {"yellow": True})

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not self._plan:
            return
        self._labs = [self._gather(LabResult.from_json(blank)) for blank in self._plan["labs"]]
        if name := self._config.getoption("lab_json"):
            path = self._config.invocation_params.dir / Path(name).expanduser()
            document = course_json(self._labs, self._config.getoption("lab_seed"))
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(json.dumps(document, indent=1) + "\n", encoding="utf-8")
            except OSError as error:
                self._plan["remarks"].append(f"--lab-json: cannot write {path}: {error.strerror}")
                session.exitstatus = pytest.ExitCode.USAGE_ERROR

    def _gather(self, blank: LabResult) -> LabResult:
        reports = [report for report in self._reports if report["lab"] == blank.id]
        done = {r["check"]["id"]: CheckResult.from_json(r["check"]) for r in reports}
        notes = dict.fromkeys(blank.notes + [note for r in reports for note in r["notes"]])
        review = dict.fromkeys(blank.review + [flag for r in reports for flag in r["review"]])
        return replace(fill(blank, done), notes=list(notes), review=list(review))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> Generator[None]:
        """Keep checks out of pytest's own lists of failures; its last line still counts them."""
        stats = terminalreporter.stats
        counted: dict[str, list[Any]] = {
            key: stats[key] for key in ("failed", "error") if key in stats
        }
        for key, reports in counted.items():
            stats[key] = [report for report in reports if not hasattr(report, "agentlab")]
        try:
            yield
        finally:
            stats.update(counted)
        if self._plan:
            writer, here = self._config.get_terminal_writer(), self._config.invocation_params.dir
            paths = {lab: _nearby(path, here) for lab, path in self._plan["paths"].items()}
            labs = {id: Lab(Path(folder)) for id, folder in self._plan["folders"].items()}
            catalogue = Catalogue()
            try:
                catalogue = Catalogue.of(list(labs.values()))
            except InputError as error:  # the score must still be shown
                self._plan["remarks"].append(str(error))
            with speaking(catalogue):
                screen = render(
                    [result.in_order_of(labs[result.id]) for result in self._labs],
                    paths=paths,
                    remarks=self._plan["remarks"],
                    width=writer.fullwidth,
                    color=writer.hasmarkup,
                    every_failure=self._config.get_verbosity() > 0,
                )
            for line in screen.splitlines():
                terminalreporter.write_line(line)


def _nearby(path: str, here: Path) -> str:
    return os.path.relpath(path, here) if Path(path).is_relative_to(here) else path
