"""A virtual clock, realistic faults and fair grading for code that keeps LLM agents alive.

Names load on first use, so that a project without labs pays nothing for the plugin.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pytest_agentlab.grading.expect import described, expect, require
    from pytest_agentlab.promises.gauntlet import gauntlet
    from pytest_agentlab.sim.clock import Clock
    from pytest_agentlab.sim.faults import (
        BadGateway,
        ConnectionReset,
        Fault,
        HttpError,
        Overloaded,
        PromptTooLong,
        QuotaExhausted,
        RateLimited,
        ReplyLost,
        ServerError,
        Stall,
        StreamCut,
        StreamError,
        ToolConcurrency,
        Unauthorized,
        Unavailable,
    )
    from pytest_agentlab.sim.model_server import ModelServer
    from pytest_agentlab.sim.replies import MaxTokens, Reply, StreamEndsEarly, ToolCall
    from pytest_agentlab.sim.script import Effect, Script
    from pytest_agentlab.sim.stop import Stop
    from pytest_agentlab.sim.timeline import Timeline

__all__ = [
    "BadGateway",
    "Clock",
    "ConnectionReset",
    "Effect",
    "Fault",
    "HttpError",
    "MaxTokens",
    "ModelServer",
    "Overloaded",
    "PromptTooLong",
    "QuotaExhausted",
    "RateLimited",
    "Reply",
    "ReplyLost",
    "Script",
    "ServerError",
    "Stall",
    "Stop",
    "StreamCut",
    "StreamEndsEarly",
    "StreamError",
    "Timeline",
    "ToolCall",
    "ToolConcurrency",
    "Unauthorized",
    "Unavailable",
    "described",
    "expect",
    "gauntlet",
    "require",
]
# Where the names live, the lightest module first.
_HOMES = (
    "sim.faults",
    "sim.replies",
    "sim.stop",
    "sim.timeline",
    "grading.expect",
    "sim.script",
    "sim.clock",
    "promises.gauntlet",
    "sim.model_server",
)


def __getattr__(name: str) -> Any:
    for home in _HOMES if name in __all__ else ():
        if found := getattr(import_module(f"{__name__}.{home}"), name, None):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
