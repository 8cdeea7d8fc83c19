"""The virtual clock: unmodified code waits for hours in no time, and every wait is recorded.

`Clock` loads on first use, so that a model server with no clock does not pay for freezegun.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["START", "Clock"]

if TYPE_CHECKING:
    from pytest_agentlab.sim.clock.clock import START, Clock
else:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.clock"), name)
