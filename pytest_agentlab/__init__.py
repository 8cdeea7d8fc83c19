"""A virtual clock, realistic faults and fair grading for code that keeps LLM agents alive.

Names load on first use, so that a project without labs pays nothing for the plugin.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pytest_agentlab.grading.expect import Plain, described, expect, fail, require, same, show
    from pytest_agentlab.promises.gauntlet import gauntlet
    from pytest_agentlab.promises.schedules import (
        Outage,
        Schedule,
        is_fault,
        schedules,
        single_faults,
    )
    from pytest_agentlab.promises.world import Run, play
    from pytest_agentlab.sim.api_error import APIError
    from pytest_agentlab.sim.clock import Clock
    from pytest_agentlab.sim.faults import (
        BadGateway,
        ConnectionReset,
        Fault,
        HttpError,
        NoAnswer,
        OnlyPings,
        Overloaded,
        PromptTooLong,
        QuotaExhausted,
        RateLimited,
        ReplyLost,
        ServerError,
        Stall,
        StreamCut,
        StreamError,
        StreamStall,
        ToolConcurrency,
        Unauthorized,
        Unavailable,
    )
    from pytest_agentlab.sim.model_server import ModelServer, Unsupported, redirect_clients
    from pytest_agentlab.sim.replies import (
        MaxTokens,
        Refusal,
        Reply,
        StreamEndsEarly,
        ToolCall,
        as_reply,
    )
    from pytest_agentlab.sim.script import Effect, Script, hang
    from pytest_agentlab.sim.stop import Stop
    from pytest_agentlab.sim.timeline import Timeline
    from pytest_agentlab.sim.timing import RateLimit, Slow

__all__ = [
    "APIError",
    "Plain",
    "fail",
    "same",
    "show",
    "as_reply",
    "hang",
    "Outage",
    "Schedule",
    "is_fault",
    "schedules",
    "single_faults",
    "Run",
    "play",
    "BadGateway",
    "Clock",
    "ConnectionReset",
    "Effect",
    "Fault",
    "HttpError",
    "MaxTokens",
    "ModelServer",
    "NoAnswer",
    "OnlyPings",
    "Overloaded",
    "PromptTooLong",
    "QuotaExhausted",
    "RateLimit",
    "RateLimited",
    "Refusal",
    "Reply",
    "ReplyLost",
    "Script",
    "ServerError",
    "Slow",
    "Stall",
    "Stop",
    "StreamCut",
    "StreamEndsEarly",
    "StreamError",
    "StreamStall",
    "Timeline",
    "ToolCall",
    "ToolConcurrency",
    "Unauthorized",
    "Unavailable",
    "Unsupported",
    "described",
    "expect",
    "gauntlet",
    "redirect_clients",
    "require",
]
# The modules that define these names. They are tried in order, so the slowest to load come last.
_HOMES = (
    "pytest_agentlab.grading.expect",
    "pytest_agentlab.sim.api_error",
    "pytest_agentlab.sim.faults",
    "pytest_agentlab.sim.replies",
    "pytest_agentlab.sim.stop",
    "pytest_agentlab.sim.timeline",
    "pytest_agentlab.sim.timing",
    "pytest_agentlab.sim.clock",
    "pytest_agentlab.sim.script",
    "pytest_agentlab.promises.schedules",
    "pytest_agentlab.promises.world",
    "pytest_agentlab.promises.gauntlet",
    "pytest_agentlab.sim.model_server",
)


def __getattr__(name: str) -> Any:
    if name in __all__:
        for home in _HOMES:
            module = import_module(home)
            if hasattr(module, name):
                return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
