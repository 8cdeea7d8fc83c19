"""Shares the date with freezegun. Every private freezegun name that we use is in this file.

The public `freeze_time` cannot start a clock. It searches every loaded module each time, which
costs more than grading a small lab, and it replaces the datetime class, which breaks pandas.
"""

import sys
import time
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any


def calendars() -> list[Callable[[], datetime]]:
    """Each running clock or `freeze_time` has a function here that gives the date, in naive UTC.

    The last one counts. So a `freeze_time` works both inside a clock and around it.
    """
    from freezegun import api

    return api.freeze_factories  # type: ignore[return-value]


def unfrozen(name: str, module: object = time) -> Any:
    """The real `module.name`, even if a `freeze_time` has replaced it."""
    return getattr(sys.modules.get("freezegun.api"), f"real_{name}", getattr(module, name))


# `freeze_time` replaces the bare function in every module, but does not look inside a partial.
real_monotonic: Callable[[], float] = partial(unfrozen("monotonic"))
