"""A virtual clock, realistic faults and fair grading for code that keeps LLM agents alive.

Names load on first use, so that a project without labs pays nothing for the plugin.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pytest_agentlab.grading.expect import expect as expect
    from pytest_agentlab.grading.expect import require as require

_HOMES = {
    "grading.expect": ["expect", "require"],
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
