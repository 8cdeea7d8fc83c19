"""Taking one check through pytest's own set-up, call and teardown."""

from collections.abc import Callable, Generator
from functools import cache
from types import ModuleType
from typing import Any

import pytest

from pytest_agentlab.internals import pytest_private

ANSWER = pytest.StashKey[ModuleType]()  # on a check that is running, for the `lab` fixture
# Other plugins' hooks stay out, so that a grade does not depend on what is installed.
_PLUGINS = ("runner", "skipping", "asyncio", "pytest_asyncio.plugin")
Call = Callable[[dict[str, Any]], None]


class Caller:
    """A pytest plugin that hands a check's fixtures to the grader, where pytest would call it."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.on_shared_fixture: Callable[[], None] = lambda: None
        """Called once a fixture of the course that outlives its check has been set up."""
        self._call: Call | None = None
        self._last: pytest.Function | None = None
        config.pluginmanager.register(self)

    def run(self, item: pytest.Function, answer: ModuleType, call: Call) -> list[BaseException]:
        """Returns what was raised, in order. Shared fixtures stay up for the next check."""
        errors: list[BaseException] = []
        pytest_private.make_runnable(item)
        item.user_properties.clear()
        item.stash[ANSWER], self._call = answer, call
        try:
            if self._last and self._last.parent is not item.parent:
                self._hook("teardown", self._last)(item=self._last, nextitem=item)
            self._hook("setup", item)(item=item)
            self._hook("call", item)(item=item)
        except BaseException as error:
            errors.append(error)
        try:
            self._hook("teardown", item)(item=item, nextitem=item.parent)
        except BaseException as error:
            errors.append(error)
        self._call, self._last = None, item
        return errors

    def tear_down(self, item: pytest.Item | None = None) -> None:
        """End every fixture that is still up. `item` is any test of the session."""
        if item := item or self._last:
            _hook(self.config, "teardown", ("runner",))(item=item, nextitem=None)
        self._last = None

    def _hook(self, phase: str, item: pytest.Function) -> Callable[..., object]:
        if "caplog" in item.fixturenames:
            return _hook(self.config, phase, (*_PLUGINS, "logging-plugin"))
        return _hook(self.config, phase, _PLUGINS)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> Generator[None, object, object]:
        """Stand in for the test function, innermost, so that `--trace` and a course may wrap it."""
        function, call = pyfuncitem.obj, self._call
        if call is None:
            return (yield)

        def stand_in(**fixtures: Any) -> None:
            pyfuncitem.obj = function
            call(fixtures)

        pyfuncitem.obj = stand_in
        try:
            return (yield)
        finally:
            pyfuncitem.obj = function

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[Any]) -> Generator[None, Any, Any]:
        value = yield
        is_given = fixturedef.func.__module__.startswith(("_pytest.", "pytest_asyncio."))
        if fixturedef.scope != "function" and not is_given:
            self.on_shared_fixture()
        return value


@cache
def _hook(config: pytest.Config, phase: str, names: tuple[str, ...]) -> Callable[..., object]:
    plugins = config.pluginmanager
    others = [plugin for name, plugin in plugins.list_name_plugin() if name not in names]
    return plugins.subset_hook_caller(f"pytest_runtest_{phase}", filter(None, others))
