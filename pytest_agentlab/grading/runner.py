"""Running checks against a loaded answer, in this process."""

import asyncio
import inspect
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import reduce
from types import ModuleType
from typing import Any

import pytest
from _pytest.tmpdir import tmppath_result_key

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.grading import examples
from pytest_agentlab.grading.checks import READY, Check, Suite
from pytest_agentlab.grading.explain import Verdict, compose, judge, unwritten
from pytest_agentlab.grading.loader import Loaded
from pytest_agentlab.sim.clock import Clock
from pytest_agentlab.sim.script import Script
from pytest_agentlab.sim.stop import Stop

# Set on an item while it is being graded; the plugin's fixture and hook look here.
MODULE = pytest.StashKey[ModuleType]()
CALL = pytest.StashKey[Callable[[Callable[..., Any]], None]]()
# Other plugins' hooks stay out, so that a grade does not depend on what is installed.
_PLUGINS = ("runner", "skipping", "asyncio", "pytest_asyncio.plugin")


class Runner:
    def __init__(self, suite: Suite, answer: Answer, loaded: Loaded, clock: Clock) -> None:
        self._suite, self._answer, self._loaded, self.clock = suite, answer, loaded, clock
        self._unfit: dict[str, Verdict | None] = {}
        self._examples = 0
        self.set_up: Callable[[], None] = lambda: None  # hears when fixtures alone have run
        self.error: BaseException | None = None  # behind the last verdict, for a debugger

    def run(self, check: Check, *, shrink: bool = False) -> Verdict:
        self.error, self._examples = None, 0
        if check.task not in self._unfit:
            self._unfit[check.task] = self._loaded.unreadable or self._inspect(check.task)
        if unfit := self._unfit[check.task]:
            return Verdict(**vars(unfit))
        item = check.item
        item._initrequest()
        # pytest leaves alone a fixture that already has a value, which halves a small check's cost.
        ready = {"lab": self._loaded.module, "clock": self.clock, "script": Script}
        item.funcargs.update({name: ready[name] for name in READY & check.own_fixtures})
        self._reset(check)
        with self.clock.real_time() if check.real_time else nullcontext():
            if not check.is_plain or self._suite.has_wide_fixtures:
                return self._through_pytest(check, shrink)
            try:
                item.session._setupstate.teardown_exact(item)  # of an earlier class or file
                return self._call(check, examples.body(item), shrink)
            except BaseException as error:
                return self._judge(error)

    def _through_pytest(self, check: Check, shrink: bool) -> Verdict:
        item, verdicts = check.item, []
        item.user_properties.clear()
        item.stash[MODULE] = self._loaded.module
        item.stash[CALL] = lambda body: verdicts.append(self._call(check, body, shrink))
        item.stash[tmppath_result_key] = {}
        try:
            item.session._setupstate.teardown_exact(item)
            _hook(item, "pytest_runtest_setup")(item=item)
            if self._suite.has_wide_fixtures and not self._loaded.probe.entered:
                self.set_up()
            _hook(item, "pytest_runtest_call")(item=item)
        except BaseException as error:
            verdicts.append(self._judge(error))
        try:
            # With its parent as the next item, fixtures of wider scope stay up.
            _hook(item, "pytest_runtest_teardown")(item=item, nextitem=item.parent)
        except BaseException as error:
            verdicts.append(self._judge(error))
        del item.stash[CALL], item.stash[MODULE]
        verdict = next((v for v in verdicts if v.status != "passed"), None)
        verdict = verdict or (verdicts[0] if verdicts else Verdict("error", "The check never ran."))
        verdict.note = "\n".join(str(text) for key, text in item.user_properties if key == "note")
        return verdict

    def _inspect(self, task: str) -> Verdict | None:
        """The verdict on a task whose functions are missing, changed or not yet written."""
        probe, answer = self._loaded.probe, self._answer
        empty = []
        for part in self._suite.parts[task]:
            expected = {"Expected": part.signature}
            try:
                function: Any = reduce(getattr, part.path, self._loaded.module)
            except AttributeError:
                if answer.places is not None:  # its cell was deleted, or has not been run
                    return Verdict("todo", f"No cell defines {part.name} yet.")
                reason = f"{answer.name} does not define {part.name}. Was it renamed or deleted?"
                return Verdict("failed", compose(reason, answer, None, expected))
            code = getattr(inspect.unwrap(function), "__code__", None)
            line = code.co_firstlineno if code and code.co_filename == answer.path else None
            if not part.fits(function):
                reason = f"The signature of {part.name} has changed, so its callers would break."
                return Verdict("failed", compose(reason, answer, line, expected))
            site = probe.site_at(line) if line else None
            empty.append(site if site and site.empty and task in site.tasks else None)
        if not self._suite.parts[task]:  # no stub on record: go by the name alone
            empty = [s if s.empty else None for s in probe.sites if s.name == task][-1:]
        return unwritten(empty[0], task, answer) if empty and all(empty) else None

    def _call(self, check: Check, body: Callable[..., Any], shrink: bool) -> Verdict:
        item, failure = check.item, None
        fixtures = {name: item.funcargs[name] for name in item._fixtureinfo.argnames}

        def holds(example: examples.Example) -> bool:
            nonlocal failure
            if example:
                self._reset(check)
            try:
                outcome = body(**fixtures, **example)
                if inspect.iscoroutine(outcome):
                    asyncio.run(outcome)
                elif inspect.isgenerator(outcome) or inspect.isasyncgen(outcome):
                    raise RuntimeError("a check cannot yield")
                if Stop.first:  # the answer swallowed it
                    raise Stop.first
            except BaseException as error:
                if examples.rejects(error):
                    raise
                failure = self._judge(error)
                return False
            return True

        drawn = (
            None
            if shrink and examples.is_property(item)
            else examples.drawn(item, self._suite.seed)
        )
        if drawn is None:
            examples.search(item, self._suite.seed, holds, shrink=shrink)
        else:
            for example in drawn:
                try:
                    if not holds(example):
                        break
                except Exception as error:  # a helper's `assume` has rejected it
                    if not examples.rejects(error):
                        raise
        return failure or Verdict("passed")

    def _reset(self, check: Check) -> None:
        self.clock.reset()
        self._loaded.probe.reset(check.task)
        Stop.first = None
        self._examples += 1
        random.seed(f"{self._suite.seed}:{check.id}:{self._examples}")

    def _judge(self, error: BaseException) -> Verdict:
        if not isinstance(error, Stop | NotImplementedError) and Stop.first:
            error = Stop.first  # what went wrong first; the rest follows from swallowing it
        self.error = error
        timeline = str(self.clock.timeline) if self.clock.timeline else ""
        return judge(error, self._answer, self._loaded.module, self._loaded.probe, timeline)


@contextmanager
def graded_call(item: pytest.Function) -> Iterator[None]:
    """Have pytest call the runner in place of the test function."""
    function, call = item.obj, item.stash[CALL]
    body = examples.body(item)

    def instead(**_: object) -> None:
        item.obj = function
        call(body)

    item.obj = instead
    try:
        yield
    finally:
        item.obj = function


def _hook(item: pytest.Function, name: str) -> Callable[..., object]:
    plugins = item.config.pluginmanager
    wanted = (*_PLUGINS, *["logging-plugin"] * ("caplog" in item.fixturenames))
    methods = [m for m in getattr(plugins.hook, name).get_hookimpls() if m.plugin_name in wanted]
    return lambda **kwargs: plugins._hookexec(name, methods, kwargs, False)
