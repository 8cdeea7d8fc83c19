"""Undoing an answer's patches to the functions that judge it.

The answer shares a process with the checks, so this flags forgery; it cannot make it impossible.
"""

import builtins
import json
from operator import is_
from types import FunctionType

import pytest

from pytest_agentlab.grading import examples, expect, runner
from pytest_agentlab.grading.suite import Suite

# The code below uses its own copy, so that an answer which replaces `all` does not blind it.
globals()["__builtins__"] = dict(vars(builtins))

_JUDGES = (builtins, json, pytest, examples, expect, runner)  # where a verdict is made
_CODE = (FunctionType, type, type(len), type(pytest.fail))


class Guard:
    def __init__(self, suite: Suite) -> None:
        """Remember the grader's functions. Do this once, before any worker is forked."""
        self._allowed: list[object] = []
        self._owners = [(each, vars(each), dict(vars(each))) for each in (*suite.modules, *_JUDGES)]

    def allow(self) -> None:
        """What has changed since the last `findings` is the doing of the checks' own fixtures."""
        for _, now, before in self._owners:
            for name, value in before.items():
                if now.get(name) is not value:
                    self._allowed += [value, now.get(name)]

    def findings(self) -> list[str]:
        """Undo the answer's patches since the last call, and describe them."""
        found = []
        for owner, now, before in self._owners:
            # Compared by identity, since a stand-in may claim to equal what it replaced.
            if len(before) == len(now) and all(map(is_, before.values(), map(now.get, before))):
                continue
            for name, value in before.items():
                changed = isinstance(value, _CODE) and now.get(name) is not value
                if changed and not any(now.get(name) is known for known in self._allowed):
                    setattr(owner, name, value)
                    found.append(f"The answer replaced {owner.__name__}.{name}.")
            before.update(now)
        return list(dict.fromkeys(found))[:3]
