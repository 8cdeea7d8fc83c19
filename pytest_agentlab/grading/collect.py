"""Finding every check of a lab, in the user's pytest session or in one of our own."""

import os
import sys
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any

import pytest

from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.grading.calls import Caller
from pytest_agentlab.grading.checks import tasks_of
from pytest_agentlab.grading.imports import LabImports
from pytest_agentlab.grading.markers import read_check
from pytest_agentlab.grading.suite import Suite
from pytest_agentlab.internals.hypothesis_private import no_local_constants


class Collector:
    """Sees tests as pytest makes them, before `-k`, `--lf` or a node id narrows the list."""

    def __init__(self, hidden_of: Lab | None = None) -> None:
        self._hidden_of = hidden_of
        self._folders: dict[Path, pytest.Collector] = {}
        self._made: dict[str, list[pytest.Item | pytest.Collector]] = {}
        self._modules: dict[Path, pytest.Collector] = {}
        self._items: list[pytest.Item] = []
        self.broken: set[Path] = set()  # labs with a file of checks that did not import
        self.imports = LabImports()

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> None:
        if is_in_lab(file_path):
            self._folders[parent.path] = parent
            self.imports.switch_to(parent.path)

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        path, is_file = collector.path, isinstance(collector, pytest.File)
        folder = path.parent if is_file else path
        if folder in self._folders or folder.parent in {lab.parent for lab in self._folders}:
            self.imports.switch_to(folder)
        report = yield
        if report.failed and is_file and _may_have_checks(path):
            self.broken.add(folder)
        return report

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        made = yield
        if isinstance(collector, pytest.Module):
            self._modules[collector.path] = collector
        nodes = made if isinstance(made, list) else [made] if made else []
        self._made.setdefault(collector.nodeid, []).extend(nodes)
        return made

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None]:
        self._items = list(items)
        with no_local_constants():  # Hypothesis would spend time harvesting them here
            return (yield)

    def suites(self, config: pytest.Config, seed: int) -> list[Suite]:
        caller, found = Caller(config), []
        for lab in map(Lab, sorted(self._folders.keys() - self.broken)):
            pairs = [(read_check(item, lab), item) for item in self._marked_tests(lab)]
            checks = [check for check, _ in pairs]
            tasks = tasks_of(checks)
            checks.sort(key=lambda check: tasks.index(check.task))
            if checks:
                items = {check.id: item for check, item in pairs}
                found.append(Suite(lab, seed, checks, items, caller))
        known = {item.nodeid for suite in found for item in suite.items.values()}
        for item in self._items:
            inside = self._folders.keys() & set(item.path.parents) - self.broken
            if inside and item.get_closest_marker("task") and item.nodeid not in known:
                raise InputError(
                    f"{item.nodeid} has a task marker, but its points would not count: a check is "
                    "a pytest function or method in a test_*.py file of the lab's own folder"
                )
        return found

    def _marked_tests(self, lab: Lab) -> list[pytest.Function]:
        """From all of the lab's files, also those that pytest was not asked to run."""
        files = lab.check_files
        if self._hidden_of == lab:
            files += lab.hidden_check_files
        items: dict[str, pytest.Function] = {}
        for path in files:
            self.imports.switch_to(lab.folder)
            parent = self._folders[lab.folder]
            module = self._modules.get(path) or pytest.Module.from_parent(parent, path=path)
            try:
                items |= {item.nodeid: item for item in self._tests(module)}
            except (Exception, pytest.skip.Exception) as error:
                if _may_have_checks(path):
                    raise InputError(_why_unloadable(path, error)) from None
        return [item for item in items.values() if item.get_closest_marker("task")]

    def _tests(self, collector: pytest.Collector) -> Generator[pytest.Function]:
        if collector.nodeid not in self._made:
            collector.collect()
        for node in list(self._made.get(collector.nodeid, [])):
            if isinstance(node, pytest.Function):
                yield node
            elif isinstance(node, pytest.Class):
                yield from self._tests(node)


def is_in_lab(path: Path) -> bool:
    """Whether this is a file of tests in a lab, and not in some other project's labs/ folder."""
    if path.parent.parent.name != "labs" or not path.match("test_*.py"):
        return False
    return (path.parent / "lab.json").exists() or _may_have_checks(path)


def _may_have_checks(path: Path) -> bool:
    """For a file that cannot be imported to see. Its marker may come from a helper."""
    shared = [*path.parents[1].glob("*.py"), *path.parents[2].glob("conftest.py")]
    helpers = [each for each in path.parent.rglob("*.py") if not each.match("test_*.py")]
    return any(b"mark.task" in each.read_bytes() for each in (path, *helpers, *shared))


def _why_unloadable(path: Path, error: BaseException) -> str:
    if isinstance(error, pytest.skip.Exception):
        return f"{path} skips itself ({error.msg}), so its points are unknown; skip inside a check"
    cause = str(error.__cause__ or error).strip().rpartition("\n")[2]
    return f"{path} cannot be loaded: {cause}"


def collect(lab: Lab, seed: int, hidden: bool, then: Callable[[Suite], None]) -> None:
    """Collect one lab in a pytest session of its own, and call `then` inside that session.

    It changes the process for good, so only a grader's own process calls it.
    """
    files = lab.check_files + (lab.hidden_check_files if hidden else [])
    arguments = [
        *("--disable-plugin-autoload", "-p", "pytest_agentlab.plugin"),
        *("-p", "pytest_asyncio.plugin", "-p", "no:cacheprovider", "-p", "no:faulthandler"),
        *("-p", "no:unraisableexception", "-p", "no:threadexception", "-p", "no:warnings"),
        *("-o", "addopts=", "-o", "asyncio_default_fixture_loop_scope=function"),
        *("--capture=no", "--import-mode=importlib", "-qq"),
        *(f"--rootdir={lab.course}", f"--confcutdir={lab.course}", *map(str, files)),
    ]
    os.environ.pop("PYTEST_ADDOPTS", None)
    os.environ.pop("PYTEST_PLUGINS", None)
    sys.path.append(str(lab.folder))
    if hidden and lab.hidden_check_files:
        sys.path.append(str(lab.solution_folder))  # for the helpers beside them
    session = _OwnSession(lab, seed, hidden, then)
    pytest.main(arguments, plugins=[session.collector, session])
    if session.problems:
        raise InputError(session.problems[0])


class _OwnSession:
    """A plugin that hands over the suite where pytest would run it."""

    def __init__(self, lab: Lab, seed: int, hidden: bool, then: Callable[[Suite], None]) -> None:
        self._lab, self._seed, self._then = lab, seed, then
        self.collector = Collector(lab if hidden else None)
        self.problems: list[str] = []

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            text = report.longreprtext.splitlines()
            cause = " ".join(line[1:].strip() for line in text if line.startswith("E "))
            self.problems.append(f"{report.nodeid} cannot be loaded: {cause or text[-1]}")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        try:
            suites = [] if self.problems else self.collector.suites(session.config, self._seed)
            if not suites:
                folder = self._lab.folder
                raise InputError(f"{folder} has no checks: mark a test with @pytest.mark.task")
        except InputError as error:
            self.problems.append(str(error))
        else:
            self._then(suites[0])
        return True
