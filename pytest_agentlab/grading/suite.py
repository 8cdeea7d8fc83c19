"""A collected lab: every check that it has, fixed before any answer loads."""

import re
import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType

import pytest

from pytest_agentlab.answers.functions import Part, task_parts
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.grading import examples
from pytest_agentlab.grading.calls import Caller
from pytest_agentlab.grading.checks import Check, tasks_of
from pytest_agentlab.grading.imports import modules_in


@dataclass(eq=False)
class Suite:
    lab: Lab
    seed: int
    checks: list[Check]  # in the order they run
    items: dict[str, pytest.Function]  # pytest's own object for each check, by the check's id
    caller: Caller

    @cached_property
    def parts(self) -> dict[str, list[Part]]:
        """The stub's functions for each task; none for a lab that was never built."""
        return task_parts(self.lab.stub, tasks_of(self.checks))

    @cached_property
    def modules(self) -> list[ModuleType]:
        """The files of checks, and the lab's helper modules that they imported."""
        helpers = modules_in(self.lab.folder, self.lab.solution_folder).values()
        return list({*helpers, *(item.module for item in self.items.values())})

    @cached_property
    def internals(self) -> dict[str, list[ModuleType]]:
        """The `modules` that the stub does not import, by their name in the lab's folder."""
        given = re.findall(r"^\s*(?:from|import) +(\w+)", self.lab.stub, re.MULTILINE)
        found: dict[str, list[ModuleType]] = {}
        for module in self.modules:
            path = Path(module.__file__ or "")
            name = next((up for up in path.parents if up.parent == self.lab.folder), path).stem
            if name not in given:
                found.setdefault(name, []).append(module)
        return found

    def warm_up(self) -> None:
        """Do once, here, what every worker that is forked from this process would repeat."""
        for item in self.items.values():
            # A worker meets any error again, and reports a broken check.
            with suppress(Exception), warnings.catch_warnings(action="ignore"):
                examples.drawn(item, self.seed)
        _ = self.parts, self.internals
