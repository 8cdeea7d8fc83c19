"""Options, marker, fixtures and hooks. Until it meets a lab, it imports nothing but pytest."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from pytest_agentlab.internals.pytest_private import keep_bytecode

if TYPE_CHECKING:
    from types import ModuleType

    from pytest_agentlab.sim.clock import Clock
    from pytest_agentlab.sim.git import GitRepo
    from pytest_agentlab.sim.model_server import ModelServers
    from pytest_agentlab.sim.script import Script

_SCOREBOARD = "agentlab-scoreboard"
_SOURCE = pytest.StashKey[Path]()
# Set by our own fixtures, so that a project's fixture of the same name is left alone.
_CLOCK = pytest.StashKey[bool]()
_SERVERS = pytest.StashKey["ModelServers"]()


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    keep_bytecode(pluginmanager, "pytest_agentlab")
    group = parser.getgroup("agentlab", "grading labs")
    group.addoption(
        "--lab-from",
        metavar="PATH",
        help="grade the answers in this .py file, notebook or folder; "
        "--lab-from=solutions grades the reference",
    )
    group.addoption("--lab-json", metavar="PATH", help="write the result to this JSON file")
    group.addoption(
        "--lab-seed",
        metavar="N",
        type=int,
        default=0,
        help="seed for generated examples and `random` (default: 0)",
    )


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None]:
    """In a course, start the `pytest` command again with the hash seed that every grader has.

    This only saves time. Without it, each lab is collected a second time, in a new process.
    """
    program = Path(sys.argv[0])
    is_command = "pytest" in (program.name, program.parent.name)
    is_command = is_command and list(early_config.invocation_params.args) == sys.argv[1:]
    may_restart = sys.platform == "linux" and "PYTHONHASHSEED" not in os.environ
    if is_command and may_restart and any(early_config.rootpath.glob("labs/*/lab.json")):
        os.execve(
            sys.executable,
            [sys.executable, *sys.orig_argv[1:]],
            os.environ | {"PYTHONHASHSEED": "0"},
        )
    return (yield)


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    # We bring pytest-asyncio in, so its warning must not stop a project that makes warnings errors.
    warnings.filterwarnings("ignore", ".*asyncio_default_fixture_loop_scope.* is unset")
    config.addinivalue_line(
        "markers",
        "task(name, points, hint='', timeout=1.5, real_time=False): a lab's check of that task",
    )
    if (name := config.getoption("lab_from")) is not None:
        config.stash[_SOURCE] = _find_source(name, config)


def _find_source(name: str, config: pytest.Config) -> Path:
    """A relative path starts here, or else at the course's folder."""
    here = config.invocation_params.dir
    targets = [here, *(here / argument.partition("::")[0] for argument in config.args)]
    courses = [up for path in targets for up in (path, *path.parents) if (up / "labs").is_dir()]
    for start in (here, *courses) if name else ():
        if (path := start / Path(name).expanduser()).exists():
            return path.resolve()
    raise pytest.UsageError(f"--lab-from: there is no file or folder {name!r}")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> None:
    """On meeting the first lab, bring in the plugins that collect, grade and print."""
    if file_path.parent.parent.name != "labs" or not file_path.match("test_*.py"):
        return
    from pytest_agentlab.grading.collect import Collector, is_in_lab

    config, plugins = parent.config, parent.config.pluginmanager
    if any(isinstance(each, Collector) for each in plugins.get_plugins()):
        return
    if is_in_lab(file_path):
        from pytest_agentlab.session import Dispatcher, Scoreboard

        keep_bytecode(plugins, "hypothesis")
        collector = Collector()
        dispatcher = Dispatcher(config, collector, config.stash.get(_SOURCE, None))
        plugins.register(collector)
        plugins.register(dispatcher)
        if not hasattr(config, "workerinput"):
            plugins.register(Scoreboard(config, dispatcher), _SCOREBOARD)
        collector.pytest_collect_file(file_path, parent)  # too late for pytest to pass this one on


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    """xdist's controller collects nothing: it learns of labs from the first check's report."""
    node = getattr(report, "node", None)
    if (
        node
        and hasattr(report, "agentlab")
        and not node.config.pluginmanager.has_plugin(_SCOREBOARD)
    ):
        from pytest_agentlab import session

        scoreboard = session.Scoreboard(node.config, None)
        node.config.pluginmanager.register(scoreboard, _SCOREBOARD)
        scoreboard.pytest_runtest_logreport(report)  # too late for pytest to pass this one on


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> Generator[None, object, object]:
    __tracebackhide__ = True
    with ExitStack() as stack:
        if _CLOCK in pyfuncitem.stash and hasattr(pyfuncitem.obj, "hypothesis"):
            from pytest_agentlab.grading.examples import fresh_clock

            stack.enter_context(fresh_clock(pyfuncitem))
        servers = pyfuncitem.stash.get(_SERVERS, None)
        try:
            outcome = yield
        except BaseException as error:
            if servers is not None:
                servers.explain(error)
            raise
        if servers is not None:
            servers.verify()  # here it fails the test; at teardown it would be an error
        return outcome


def _from_another_plugin(request: pytest.FixtureRequest) -> list[Any]:
    """The value of a fixture that ours has hidden by having the same name, if there is one.

    The order of plugins is chance, and a project that used the other fixture must keep it.
    """
    name = str(request.fixturename)
    try:
        return [] if request.node.get_closest_marker("task") else [request.getfixturevalue(name)]
    except pytest.FixtureLookupError as error:
        if error.argname != name:
            raise
        return []


@pytest.fixture
def lab(request: pytest.FixtureRequest) -> ModuleType:
    """The answer under test, as a module."""
    from pytest_agentlab.grading.calls import ANSWER

    if ANSWER in request.node.stash:
        module: ModuleType = request.node.stash[ANSWER]
        return module
    if other := _from_another_plugin(request):
        return other[0]  # type: ignore[no-any-return]
    from pytest_agentlab.processes.inprocess import plain_module

    return plain_module(request.path.parent, request.config.stash.get(_SOURCE, None))


@pytest.fixture
def clock(request: pytest.FixtureRequest) -> Iterator[Clock]:
    """Virtual time: sleeping is instant. See `clock.elapsed`, `.sleeps` and `.timeline`."""
    if other := _from_another_plugin(request):
        yield other[0]
        return
    from pytest_agentlab.sim.clock import Clock

    if running := Clock.current():
        yield running
        return
    request.node.stash[_CLOCK] = True
    if hasattr(getattr(request.node, "obj", None), "hypothesis"):
        from pytest_agentlab.grading.examples import allow_fixtures

        allow_fixtures(request.node)
    with Clock() as started:
        yield started


@pytest.fixture
def script(request: pytest.FixtureRequest) -> type[Script]:
    """`script(*steps)`: a sync or async callable that returns or raises each step in turn."""
    if other := _from_another_plugin(request):
        return other[0]  # type: ignore[no-any-return]
    from pytest_agentlab.sim.script import Script

    return Script


@pytest.fixture
def git_repo(request: pytest.FixtureRequest, tmp_path: Path) -> Iterator[GitRepo]:
    """A real, throw-away git repository that ignores the user's git configuration."""
    if other := _from_another_plugin(request):
        yield other[0]
        return
    from pytest_agentlab.sim.git import GitMissing, temporary_repo

    try:
        with temporary_repo(tmp_path / "repo") as repo:
            yield repo
    except GitMissing as error:
        pytest.skip(str(error))


@pytest.fixture
def model_server(request: pytest.FixtureRequest) -> Iterator[ModelServers]:
    """`model_server(*steps)`: a loopback server for real SDKs, with `.url` and `.requests`."""
    if other := _from_another_plugin(request):
        yield other[0]
        return
    from pytest_agentlab.sim.model_server import ModelServers

    with ModelServers() as servers:
        request.node.stash[_SERVERS] = servers
        yield servers
