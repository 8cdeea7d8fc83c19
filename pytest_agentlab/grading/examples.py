"""Hypothesis properties: examples drawn once per seed, replayed for every answer.

It uses some of Hypothesis's private names.
"""

import asyncio
import functools
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import pytest

from pytest_agentlab.internals.hypothesis_private import no_local_constants
from pytest_agentlab.sim.clock import Clock

Example = dict[str, Any]
_DRAWN = pytest.StashKey[list[Example] | None]()
_OURS = {"clock", "script", "model_server"}  # these hold nothing over from the last example
_NEEDS_ENGINE = {"assume", "event", "note", "reject", "target"}


class _Failed(Exception):
    pass


def is_property(item: pytest.Function) -> bool:
    return bool(getattr(item.obj, "is_hypothesis_test", False))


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
    if _NEEDS_ENGINE & set(inspect.unwrap(item.obj.hypothesis.inner_test).__code__.co_names):
        return None
    found: list[Example] = []
    live = False

    def keep(example: Example) -> bool:
        nonlocal live
        modules = (getattr(value, "__module__", None) or "" for value in example.values())
        live = live or any(module.startswith("hypothesis") for module in modules)
        found.append(example)
        return not live

    search(item, seed, keep, shrink=False)
    written = len(getattr(item.obj, "hypothesis_explicit_examples", ()))  # these stay first
    return None if live else found[:written] + sorted(found[written:], key=lambda e: len(repr(e)))


def search(
    item: pytest.Function, seed: int, holds: Callable[[Example], bool], *, shrink: bool
) -> None:
    """Let Hypothesis call `holds` until it is false, last of all on the simplest such example."""
    from hypothesis import HealthCheck, Phase, Verbosity, settings
    from hypothesis.errors import Flaky

    test = getattr(item.obj, "__func__", item.obj)
    fixtures = dict.fromkeys(item._fixtureinfo.argnames)

    @functools.wraps(test.hypothesis.inner_test)
    def attempt(*_: object, **arguments: object) -> None:
        if not holds({name: v for name, v in arguments.items() if name in names}):
            raise _Failed

    names = set(test.hypothesis._given_kwargs)
    ours = settings(
        test._hypothesis_internal_use_settings,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[Phase.explicit, Phase.generate, *[Phase.shrink] * shrink],
        print_blob=False,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    with pytest.MonkeyPatch.context() as patch, no_local_constants(), suppress(_Failed, Flaky):
        patch.setattr(test.hypothesis, "inner_test", attempt)
        patch.setattr(test, "_hypothesis_internal_use_settings", ours)
        patch.setattr(test, "_hypothesis_internal_use_seed", f"{seed}:{item.name}")
        item.obj(**fixtures)


def rejects(error: BaseException) -> bool:
    """Whether this is Hypothesis steering an example, and no verdict on the answer."""
    kind = type(error)
    return kind.__module__ == "hypothesis.errors" and kind.__name__ in (
        "UnsatisfiedAssumption",
        "StopTest",
    )


def allow_fixtures(item: pytest.Function) -> None:
    """Spare an ordinary test Hypothesis's warning about fixtures, if it has none but ours."""
    from hypothesis import HealthCheck, settings

    if _has_only_ours(item):
        test = getattr(item.obj, "__func__", item.obj)
        before = test._hypothesis_internal_use_settings
        allowed = {*before.suppress_health_check, HealthCheck.function_scoped_fixture}
        test._hypothesis_internal_use_settings = settings(before, suppress_health_check=allowed)


@contextmanager
def fresh_clock(item: pytest.Function) -> Iterator[None]:
    """Give each example of an ordinary test a reset clock and, if it can, its own event loop."""
    inner = item.obj.hypothesis.inner_test
    # pytest-asyncio has wrapped an async test to run on one loop, where its fixtures live.
    written = getattr(inner, "__wrapped__", inner)
    only_ours = set(item._fixtureinfo.argnames) <= _OURS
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


def _has_only_ours(item: pytest.Function) -> bool:
    known = item._fixtureinfo.name2fixturedefs
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    return all(
        name in _OURS
        or name in parameters
        or name not in known
        or known[name][-1].scope != "function"
        for name in item._fixtureinfo.argnames
    )
