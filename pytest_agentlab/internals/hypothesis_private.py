"""Every private name of Hypothesis that this package uses. Look here when a new one breaks it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pytest


@contextmanager
def no_local_constants() -> Iterator[None]:
    """Keep Hypothesis from mixing in constants of whatever modules are loaded, answers included."""
    with pytest.MonkeyPatch.context() as patch:
        if "hypothesis" in sys.modules:
            from hypothesis.internal.conjecture import providers
            from hypothesis.internal.constants_ast import Constants

            patch.setattr(providers, "_get_local_constants", Constants)
            patch.setattr(providers, "CONSTANTS_CACHE", type(providers.CONSTANTS_CACHE)(1024))
        yield


def settings_of(test: Any) -> Any:
    return test._hypothesis_internal_use_settings


def set_settings(test: Any, settings: Any) -> None:
    """The public decorator refuses a test that has settings already."""
    test._hypothesis_internal_use_settings = settings
