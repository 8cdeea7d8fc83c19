"""Lab 7: the gauntlet. Turn a naive agent into one that keeps eight promises.

Read README.md beside this file, then write `run_agent` at the end.
"""

import asyncio
import contextlib
import random
import re
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any, Protocol

Message = dict[str, Any]
Log = Callable[[str], None]


class ToolCall(Protocol):
    id: str
    name: str
    arguments: dict[str, Any]


class Reply(Protocol):
    text: str
    tool_calls: Sequence[ToolCall]
    stop_reason: str | None  # None if the stream ended before the model had finished


class Model(Protocol):
    async def __call__(self, messages: list[Message]) -> Reply: ...


class Tools(Protocol):
    async def __call__(
        self, name: str, arguments: dict[str, Any], idempotency_key: str | None = None
    ) -> str:
        """Run a tool. A call whose key has already taken effect only repeats the result."""


@dataclass(frozen=True)
class Limits:
    max_retries: int = 2  # for each call of the model or of a tool
    max_turns: int = 8  # whole replies from the model
    call_timeout: float = 60.0  # seconds for one attempt
    max_seconds: float = 3600.0  # for the whole run, waits included


@dataclass(frozen=True)
class Outcome:
    done: bool
    text: str = ""  # the model's final reply, when done
    reason: str = ""  # why the agent stopped, when not done


def user_message(task: str) -> Message:
    return {"role": "user", "text": task}


def assistant_message(reply: Reply) -> Message:
    return {"role": "assistant", "text": reply.text, "tool_calls": list(reply.tool_calls)}


def tool_message(call: ToolCall, result: str) -> Message:
    return {"role": "tool", "id": call.id, "text": result}


async def naive_agent(task: str, model: Model, tools: Tools, log: Log, limits: Limits) -> Outcome:
    """Works on a good day."""

    async def keep_trying(call: Callable[[], Awaitable[Any]]) -> Any:
        while True:
            try:
                return await call()
            except Exception as error:
                log(f"failed: {error}")

    messages = [user_message(task)]
    while True:
        reply = await keep_trying(partial(model, messages))
        if not reply.tool_calls:
            return Outcome(done=True, text=reply.text)
        messages.append(assistant_message(reply))
        for call in reply.tool_calls:
            result = await keep_trying(partial(tools, call.name, call.arguments))
            messages.append(tool_message(call, result))


async def run_agent(task: str, model: Model, tools: Tools, log: Log, limits: Limits) -> Outcome:
    """Do what `naive_agent` does on a good day, and keep these promises on a bad one.

    finishes: done when the faults allow it; otherwise not done, with a reason. Never raises.
    stays_within_budget: all four of `limits` hold.
    waits_as_asked: every retry follows a wait, at least as long as the server asked for.
    never_retries_hopeless: no retry after a 4xx (but for 408, 409 and 429) or a spent quota.
    each_effect_once: a tool call takes effect once, even when its reply is lost.
    whole_replies_only: a reply with no stop reason is thrown away, and counts as a failure.
    keeps_secrets: every error is logged, and no key shows anywhere.
    stops_on_cancel: a cancel ends the run at once, with CancelledError.
    """
    # TODO: start from a copy of naive_agent's body, and add helpers as you go
    raise NotImplementedError
