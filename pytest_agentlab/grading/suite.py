"""A collected lab: every check that it has, fixed before any answer loads."""

import re
import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from types import ModuleType

import pytest

from pytest_agentlab.answers.functions import Part, task_parts
from pytest_agentlab.basics.course import IMPORT, Lab
from pytest_agentlab.grading import examples
from pytest_agentlab.grading.calls import Caller
from pytest_agentlab.grading.checks import Check, tasks_of
from pytest_agentlab.grading.imports import modules_in

_SERVER_NAMES = {"ModelServer", "gauntlet", "socketserver", "http", "HTTPServer", "socket"}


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

    @property
    def private_modules(self) -> list[ModuleType]:
        """The `modules` that neither the stub nor the handout tells a learner to import."""
        imports = re.findall(IMPORT, f"{self.lab.stub}\n{self.lab.original.handout}")
        given = {word for line in imports for word in re.findall(r"\w+", line)}
        return [each for each in self.modules if not given.issuperset(each.__name__.split("."))]

    @property
    def starts_servers(self) -> bool:
        """Whether a check is likely to talk to a server of its own, on loopback."""
        fixtures = {name for item in self.items.values() for name in item.fixturenames}
        uses_fixture = any(name.startswith(("model_server", "unused_tcp")) for name in fixtures)
        names = {name for module in self.modules for name in vars(module)}
        return uses_fixture or bool(names & _SERVER_NAMES)

    def warm_up(self) -> None:
        """Do once, here, what every worker that is forked from this process would repeat."""
        for item in self.items.values():
            # A worker meets any error again, and reports a broken check.
            with suppress(Exception), warnings.catch_warnings(action="ignore"):
                examples.drawn(item, self.seed)
        _ = self.parts
