"""A virtual clock, realistic faults and fair grading for code that keeps LLM agents alive.

Names load on first use, so that a project without labs pays nothing for the plugin.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pytest_agentlab.grading.expect import *
    from pytest_agentlab.promises.gauntlet import *
    from pytest_agentlab.promises.schedules import *
    from pytest_agentlab.promises.world import *
    from pytest_agentlab.sim.api_error import *
    from pytest_agentlab.sim.clock import *
    from pytest_agentlab.sim.faults import *
    from pytest_agentlab.sim.model_server import *
    from pytest_agentlab.sim.replies import *
    from pytest_agentlab.sim.script import *
    from pytest_agentlab.sim.stop import *
    from pytest_agentlab.sim.timeline import *
    from pytest_agentlab.sim.timing import *
else:
    _PUBLIC = {
        "grading.expect": "Plain described expect fail require same show",
        "promises.gauntlet": "gauntlet",
        "promises.schedules": "Outage Schedule is_fault schedules single_faults",
        "promises.world": "Run play",
        "sim.api_error": "APIError",
        "sim.clock": "Clock",
        "sim.faults": """BadGateway ConnectionReset Fault HttpError NoAnswer OnlyPings Overloaded
            PromptTooLong QuotaExhausted RateLimited ReplyLost ServerError Stall StreamCut
            StreamError StreamStall ToolConcurrency Unauthorized Unavailable""",
        "sim.model_server": "ModelServer Unsupported redirect_clients",
        "sim.replies": "MaxTokens Refusal Reply StreamEndsEarly ToolCall as_reply",
        "sim.script": "Effect Script hang",
        "sim.stop": "Stop",
        "sim.timeline": "Timeline",
        "sim.timing": "RateLimit Slow",
    }
    _HOMES = {name: module for module, names in _PUBLIC.items() for name in names.split()}
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
