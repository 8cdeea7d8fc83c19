"""Reading a check from a test's `task` marker."""

import inspect
import math
from typing import Any, NoReturn

import pytest

from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.text import title_of
from pytest_agentlab.grading.checks import Check
from pytest_agentlab.grading.examples import is_property

TIMEOUT = 1.5
_USAGE = '@pytest.mark.task("name", points=5, hint="...")'
_CASES = pytest.StashKey[dict[object, list[str]]]()  # the parametrized cases of each function


def read_check(item: pytest.Function, lab: Lab) -> Check:
    """Read the `task` marker of `item`. A malformed one is an `InputError` with its place."""

    def refuse(problem: str) -> NoReturn:
        place = f"{item.path.relative_to(lab.course).as_posix()}:{(item.location[1] or 0) + 1}"
        raise InputError(f"{place}: the task marker of {item.originalname} {problem}")

    mark, *others = item.iter_markers("task")
    if others:
        refuse("is given twice; a check belongs to one task")
    if len(mark.args) != 1 or not isinstance(mark.args[0], str) or not mark.args[0].strip():
        refuse(f"needs the task's name as its one positional argument: {_USAGE}")
    defaults: dict[str, Any] = {"points": None, "hint": "", "timeout": TIMEOUT, "real_time": False}
    if unknown := sorted(mark.kwargs.keys() - defaults):
        refuse(f"has no option {unknown[0]!r}; it takes {', '.join(defaults)}")
    options = defaults | dict(mark.kwargs)
    if options["points"] is None:
        refuse(f"needs points (0 for an unscored check): {_USAGE}")
    if type(options["points"]) is not int or options["points"] < 0:
        refuse(f"needs points to be a whole number from 0 up, not {options['points']!r}")
    if not isinstance(options["hint"], str):
        refuse(f"needs hint to be text, not {options['hint']!r}")
    if type(options["timeout"]) not in (int, float) or not 0 < options["timeout"] < math.inf:
        refuse(f"needs timeout to be a positive number of seconds, not {options['timeout']!r}")
    if not isinstance(options["real_time"], bool):
        refuse(f"needs real_time to be True or False, not {options['real_time']!r}")
    if "subtests" in item.fixturenames:  # it would swallow a failure, and the check would pass
        refuse("does not go with the subtests fixture; use parametrize")
    hidden = item.path.parent != lab.folder
    names = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    name, title = item.name, title_of(item.originalname, inspect.getdoc(item.function))
    if hasattr(item, "callspec"):
        # A parameter's id often spells out the input, which a hidden check keeps to itself.
        siblings = item.config.stash.setdefault(_CASES, {}).setdefault(item.function, [])
        if item.name not in siblings:
            siblings.append(item.name)
        case = siblings.index(item.name) + 1 if hidden else item.callspec.id
        name, title = f"{item.originalname}[{case}]", f"{title} [{case}]"
    file = f"hidden/{item.path.name}" if hidden else item.path.name
    id = "::".join([file, *names, name])
    return Check(id, mark.args[0], title, hidden=hidden, is_property=is_property(item), **options)
