"""Hypothesis properties: examples drawn once for a seed, and replayed for every answer."""

import asyncio
import functools
import inspect
import unittest
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import pytest

from pytest_agentlab.internals.hypothesis_private import (
    no_local_constants,
    set_settings,
    settings_of,
)
from pytest_agentlab.internals.pytest_private import own_fixtures
from pytest_agentlab.sim.clock import Clock

Example = dict[str, Any]
_DRAWN = pytest.StashKey[list[Example] | None]()
_OURS = {"clock", "script", "model_server"}  # these keep no state between examples


class _Failed(Exception):
    pass


def is_property(item: pytest.Function) -> bool:
    return hasattr(item.obj, "hypothesis")


def body(item: pytest.Function) -> Callable[..., Any]:
    """The function as its author wrote it, to be called with fixtures and one example."""
    function: Callable[..., Any] = item.obj
    if not is_property(item):
        return function
    function = item.obj.hypothesis.inner_test
    return functools.partial(function, item.instance) if item.instance else function


def drawn(item: pytest.Function, seed: int) -> list[Example] | None:
    """The examples to replay, shortest first; None if they only work inside Hypothesis."""
    if not is_property(item):
        return [{}]
    if _DRAWN not in item.stash:
        item.stash[_DRAWN] = _draw(item, seed)
    return item.stash[_DRAWN]


def _draw(item: pytest.Function, seed: int) -> list[Example] | None:
    found: list[Example] = []

    def keep(example: Example) -> bool:
        found.append(example)
        return not _is_interactive(example)

    search(item, seed, keep, ["explicit"])
    written = len(found)  # those of @example stay first, in their author's order
    found.clear()
    search(item, seed, keep, ["explicit", "generate"])
    if any(map(_is_interactive, found)):
        return None
    return found[:written] + sorted(found[written:], key=lambda example: len(repr(example)))


def _is_interactive(example: Example) -> bool:
    """Whether it holds an object that goes on drawing, such as that of `st.data()`."""
    modules = (getattr(value, "__module__", None) or "" for value in example.values())
    return any(module.startswith("hypothesis") for module in modules)


def try_all(
    item: pytest.Function, seed: int, holds: Callable[[Example], bool], *, shrink: bool
) -> None:
    """Call `holds` on the examples until it is false. `shrink` then looks for a simpler one."""
    if shrink:
        search(item, seed, holds, ["explicit", "generate", "shrink"])
        return
    if (examples := drawn(item, seed)) is not None:
        try:
            all(map(holds, examples))
            return
        except BaseException as error:
            if not is_property(item) or not is_for_hypothesis(error):
                raise
    search(item, seed, holds, ["explicit", "generate"])


def search(
    item: pytest.Function, seed: int, holds: Callable[[Example], bool], phases: list[str]
) -> None:
    """Let Hypothesis itself call `holds`, until it is false."""
    import hypothesis

    test = getattr(item.obj, "__func__", item.obj)
    not_drawn = inspect.signature(test).parameters  # `self` and the fixtures

    @functools.wraps(test.hypothesis.inner_test)
    def attempt(*_: object, **arguments: object) -> None:
        if not holds({name: value for name, value in arguments.items() if name not in not_drawn}):
            raise _Failed

    ours = hypothesis.settings(
        settings_of(test),
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase[name] for name in phases],
        print_blob=False,
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    hypothesis.seed(f"{seed}:{item.name}")(test)
    set_settings(test, ours)
    # Hypothesis skips a test that has no example in these phases.
    endings = _Failed, hypothesis.errors.Flaky, unittest.SkipTest, pytest.skip.Exception
    with pytest.MonkeyPatch.context() as patch, no_local_constants(), suppress(*endings):
        patch.setattr(test.hypothesis, "inner_test", attempt)
        item.obj(**dict.fromkeys(not_drawn.keys() & item.fixturenames))


def is_for_hypothesis(error: BaseException) -> bool:
    """Whether this is no verdict on the answer, but what `assume()` or `note()` raises.

    A replayed example raises it too, and the check then has to run inside Hypothesis.
    """
    return type(error).__module__ == "hypothesis.errors"


def allow_fixtures(item: pytest.Function) -> None:
    """Spare an ordinary test Hypothesis's warning about fixtures, if it has none but ours."""
    from hypothesis import HealthCheck, settings

    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    per_test = {name for name, scope in own_fixtures(item).items() if scope == "function"}
    if per_test <= _OURS | parameters.keys():
        test = getattr(item.obj, "__func__", item.obj)
        allowed = {*settings_of(test).suppress_health_check, HealthCheck.function_scoped_fixture}
        set_settings(test, settings(settings_of(test), suppress_health_check=allowed))


@contextmanager
def fresh_clock(item: pytest.Function) -> Iterator[None]:
    """Give each example of an ordinary test a reset clock and, if it can, its own event loop."""
    inner = item.obj.hypothesis.inner_test
    # pytest-asyncio has wrapped an async test to run on one loop, where its fixtures live.
    written = getattr(inner, "__wrapped__", inner)
    only_ours = own_fixtures(item).keys() <= _OURS
    test = written if only_ours and inspect.iscoroutinefunction(written) else inner

    @functools.wraps(inner)
    def example(*args: object, **kwargs: object) -> object:
        if clock := Clock.current():
            clock.reset()
        outcome = test(*args, **kwargs)
        return asyncio.run(outcome) if inspect.iscoroutine(outcome) else outcome

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(item.obj.hypothesis, "inner_test", example)
        yield
