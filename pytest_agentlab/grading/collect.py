"""Finding every check of a lab, in the user's pytest session or in one of our own."""

import sys
import warnings
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import pytest
from _pytest.config import ConftestImportFailure, _prepareconfig

from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.grading.checks import Check, Suite, read_check
from pytest_agentlab.grading.imports import LabImports, modules_in
from pytest_agentlab.internals.hypothesis_private import no_local_constants

NAME = "agentlab-collector"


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

    def add_folder(self, folder: pytest.Collector) -> None:
        self._folders[folder.path] = folder
        self.imports.switch_to(folder.path)

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        path, is_file = collector.path, isinstance(collector, pytest.File)
        folder = path.parent if is_file else path
        if folder in self._folders or folder.parent in {lab.parent for lab in self._folders}:
            self.imports.switch_to(folder)
        report = yield
        if report.failed and is_file and _has_checks(path):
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

    def suites(self, seed: int) -> list[Suite]:
        labs = map(Lab, sorted(self._folders.keys() - self.broken))
        found = [suite for lab in labs if (suite := Suite(lab, seed, self._checks(lab))).checks]
        known = {check.item.nodeid for suite in found for check in suite.checks}
        for item in self._items:
            inside = self._folders.keys() & set(item.path.parents) - self.broken
            if inside and item.get_closest_marker("task") and item.nodeid not in known:
                raise InputError(
                    f"{item.nodeid} has a task marker, but its points would not count: a check is "
                    "a pytest function or method in a test_*.py file of the lab's own folder"
                )
        return found

    def _checks(self, lab: Lab) -> list[Check]:
        files = lab.check_files
        if self._hidden_of == lab:
            files += lab.hidden_check_files
        items: dict[str, pytest.Function] = {}
        for path in files:
            module = self._modules.get(path)
            if module is None and _has_checks(path):
                self.imports.switch_to(lab.folder)
                module = pytest.Module.from_parent(self._folders[lab.folder], path=path)
            try:
                items |= {item.nodeid: item for item in self._tests(module)} if module else {}
            except pytest.skip.Exception as skip:
                raise InputError(
                    f"{path} skips itself, so its points are unknown; skip inside a check "
                    f"instead ({skip.msg})"
                ) from None
            except Exception as error:
                cause = str(error.__cause__ or error).strip().rpartition("\n")[2]
                raise InputError(f"{path} cannot be loaded: {cause}") from None
        checks = [read_check(i, lab) for i in items.values() if i.get_closest_marker("task")]
        tasks = list(dict.fromkeys(check.task for check in checks))
        return sorted(checks, key=lambda check: tasks.index(check.task))

    def _tests(self, collector: pytest.Collector) -> Generator[pytest.Function]:
        if collector.nodeid not in self._made:
            collector.collect()
        for node in list(self._made.get(collector.nodeid, [])):
            if isinstance(node, pytest.Function):
                yield node
            elif isinstance(node, pytest.Class):
                yield from self._tests(node)


def _has_checks(path: Path) -> bool:
    return b"mark.task" in path.read_bytes()


@contextmanager
def collected(lab: Lab, seed: int, hidden: bool) -> Iterator[Suite]:
    """Collect one lab in a pytest session of its own, with only our plugin and asyncio's."""
    files = lab.check_files + (lab.hidden_check_files if hidden else [])
    collector, errors = Collector(lab if hidden else None), _Errors()
    arguments = [
        *("--disable-plugin-autoload", "-p", "pytest_agentlab.plugin"),
        *("-p", "pytest_asyncio.plugin", "-p", "no:cacheprovider", "-p", "no:faulthandler"),
        *("-p", "no:unraisableexception", "-p", "no:threadexception", "-p", "no:warnings"),
        *("-o", "addopts=", "-o", "asyncio_default_fixture_loop_scope=function"),
        *("--capture=no", "--import-mode=importlib"),
        *(f"--rootdir={lab.course}", f"--confcutdir={lab.course}", *map(str, files)),
    ]
    with ExitStack() as stack:
        stack.callback(_forget_modules, lab, set(sys.modules), list(sys.path))
        sys.path.append(str(lab.folder))
        with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings(action="ignore"):
            patch.delenv("PYTEST_ADDOPTS", raising=False)
            patch.delenv("PYTEST_PLUGINS", raising=False)
            try:
                config = _prepareconfig(arguments)
            except (pytest.UsageError, ConftestImportFailure) as error:
                raise InputError(f"the checks of {lab.id} cannot be loaded: {error}") from None
            stack.callback(config._ensure_unconfigure)
            config.pluginmanager.register(collector, NAME)
            config.pluginmanager.register(errors)
            session = pytest.Session.from_config(config)
            config._do_configure()
            config.pluginmanager.unregister(name="terminalreporter")
            config.hook.pytest_sessionstart(session=session)
            with suppress(pytest.UsageError):  # it only repeats a collection error
                session.perform_collect()
        if errors.found:
            raise InputError(errors.found[0])
        suites = [suite for suite in collector.suites(seed) if suite.lab == lab]
        if not suites:
            raise InputError(f"{lab.folder} has no checks: mark a test with @pytest.mark.task")
        yield suites[0]


class _Errors:
    def __init__(self) -> None:
        self.found: list[str] = []

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            text = report.longreprtext.splitlines()
            cause = " ".join(line[1:].strip() for line in text if line.startswith("E "))
            self.found.append(f"{report.nodeid} cannot be loaded: {cause or text[-1]}")


def _forget_modules(lab: Lab, before: set[str], path: list[str]) -> None:
    """Let a later collection read the lab's files again, or another course's of the same name."""
    sys.path[:] = path
    ours = modules_in(*(lab.course / name for name in ("labs", "solutions", "conftest.py")))
    for name in sys.modules.keys() - before:
        if name in ours or name.partition(".")[0] in ("labs", "solutions"):
            del sys.modules[name]
