"""Checks, read from their markers, and the suite of them that is fixed before any answer loads."""

import inspect
import math
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import pytest

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.answers.functions import Part, task_parts
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.results import CheckResult, LabResult, TaskResult
from pytest_agentlab.grading.imports import modules_in

TIMEOUT = 1.5
TIME_OUTS_PER_TASK = 2
READY = frozenset({"lab", "clock", "script"})  # the fixtures whose values the runner has at hand
_ASYNCIO = "pytest_asyncio.plugin"
_CALLERS = {"_pytest.python", "pytest_agentlab.plugin", _ASYNCIO}  # they add nothing to a call
_USAGE = '@pytest.mark.task("name", points=5, hint="...")'


@dataclass(eq=False)
class Check:
    id: str  # its node id, from the file's name on
    task: str
    title: str
    points: int
    hint: str
    timeout: float
    real_time: bool
    hidden: bool
    item: pytest.Function = field(repr=False)

    @cached_property
    def own_fixtures(self) -> set[str]:
        """The fixtures that it takes from this plugin, and that the course has not replaced."""
        known = self.item._fixtureinfo.name2fixturedefs
        return {
            name for name in known if known[name][-1].func.__module__ == "pytest_agentlab.plugin"
        }

    @cached_property
    def is_plain(self) -> bool:
        """Whether pytest has nothing to set up, skip or wrap, so that it can simply be called."""
        item = self.item
        known = item._fixtureinfo.name2fixturedefs
        idle = {name for name in known if known[name][-1].func.__module__ == _ASYNCIO}
        idle = (idle | {"request"}) - set(item._fixtureinfo.argnames)
        callers = item.ihook.pytest_pyfunc_call.get_hookimpls()
        return (
            set(item.fixturenames) <= idle | (self.own_fixtures & READY)
            and {mark.name for mark in item.iter_markers()} <= {"task", "hypothesis"}
            and not any(isinstance(up, pytest.Class | pytest.Package) for up in item.listchain())
            and {hook.function.__module__ for hook in callers} <= _CALLERS
        )

    def blank(self) -> CheckResult:
        return CheckResult(self.id, self.title, self.points, hidden=self.hidden)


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
    name, title = item.name, _title(item)
    if hasattr(item, "callspec"):
        # A parameter's id often spells out the input, which a hidden check keeps to itself.
        siblings = item.config.stash.setdefault(_CASES, {}).setdefault(item.function, [])
        siblings += [] if item.name in siblings else [item.name]
        case = siblings.index(item.name) + 1 if hidden else item.callspec.id
        name, title = f"{item.originalname}[{case}]", f"{title} [{case}]"
    file = f"hidden/{item.path.name}" if hidden else item.path.name
    id = "::".join([file, *names, name])
    return Check(id, mark.args[0], title, hidden=hidden, item=item, **options)


_CASES = pytest.StashKey[dict[object, list[str]]]()


def _title(item: pytest.Function) -> str:
    first_paragraph = (inspect.getdoc(item.function) or "").split("\n\n")[0]
    fallback = item.originalname.removeprefix("test_").replace("_", " ").capitalize()
    return " ".join(first_paragraph.split()) or fallback


@dataclass(eq=False)
class Suite:
    """A collected lab: every check that it has, in the order they run."""

    lab: Lab
    seed: int
    checks: list[Check]
    prepared: set[Check] = field(default_factory=set)  # those whose examples are drawn

    @cached_property
    def tasks(self) -> list[str]:
        return list(dict.fromkeys(check.task for check in self.checks))

    @cached_property
    def parts(self) -> dict[str, list[Part]]:
        """The stub's functions for each task; none for a lab that was never built."""
        return task_parts(self.lab.manifest.stub if self.lab.manifest else "", self.tasks)

    @cached_property
    def modules(self) -> list[ModuleType]:
        """The files of checks, and the lab's helper modules that they imported."""
        helpers = modules_in(self.lab.folder).values()
        return list({*helpers, *(check.item.module for check in self.checks)})

    @cached_property
    def internals(self) -> dict[str, list[ModuleType]]:
        """The `modules` that the stub does not import, by their name in the lab's folder."""
        stub = self.lab.manifest.stub if self.lab.manifest else ""
        given = re.findall(r"^\s*(?:from|import) +(\w+)", stub, re.MULTILINE)
        found: dict[str, list[ModuleType]] = {}
        for module in self.modules:
            path = Path(module.__file__ or "")
            name = next((up for up in path.parents if up.parent == self.lab.folder), path).stem
            if name not in given:
                found.setdefault(name, []).append(module)
        return found

    @cached_property
    def has_wide_fixtures(self) -> bool:
        """Whether the course has a fixture that outlives a check, and so needs tearing down."""
        return any(
            found[-1].scope != "function"
            and not found[-1].func.__module__.startswith(("_pytest", "pytest_asyncio"))
            for check in self.checks
            for found in check.item._fixtureinfo.name2fixturedefs.values()
        )

    @property
    def hidden(self) -> bool:
        return any(check.hidden for check in self.checks)

    def blank(self, answer: Answer) -> LabResult:
        """The result before anything has run: the full maximum, and no points."""
        manifest = self.lab.manifest
        return LabResult(
            id=self.lab.id,
            title=self.lab.title,
            answer=answer.name,
            sha256=answer.sha256,
            tasks=[
                TaskResult(task, [check.blank() for check in self.checks if check.task == task])
                for task in self.tasks
            ],
            notes=list(answer.notes),
            review=list(answer.review),
            hidden_points=manifest.hidden_points if manifest and not self.hidden else 0,
        )


def given_up(check: CheckResult) -> CheckResult:
    """The result of a check whose task has timed out too often to try it."""
    message = "Not tried, because this code already ran out of time in earlier checks."
    return CheckResult(
        check.id, check.title, check.max_score, "failed", message, hidden=check.hidden
    )


def fill(blank: LabResult, done: dict[str, CheckResult]) -> LabResult:
    """Enter the checks that ran.

    The rule on time-outs is applied again here, in the suite's order, so that checks which were
    spread over several processes score as they would in one.
    """
    tasks = []
    for task in blank.tasks:
        checks: list[CheckResult] = []
        for check in task.checks:
            late = sum(earlier.timed_out for earlier in checks) >= TIME_OUTS_PER_TASK
            checks.append(
                given_up(check) if late and check.id in done else done.get(check.id, check)
            )
        tasks.append(TaskResult(task.id, checks))
    return replace(blank, tasks=tasks)
