"""Makes what Hypothesis draws depend on the seed alone. It takes two of its private names."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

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
