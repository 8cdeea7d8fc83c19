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


# BEGIN SOLUTION
_KEY = re.compile(r"sk-[A-Za-z0-9_-]{20,}")


class _GiveUp(Exception):
    """Its text is the reason, with no secret in it."""


def _is_hopeless(error: Exception) -> bool:
    status = getattr(error, "status_code", None)
    if status in range(400, 500) and status not in (408, 409, 429):
        return True
    return getattr(error, "code", None) == "insufficient_quota" or _is_newer_quota_error(error)


def _is_newer_quota_error(error: Exception) -> bool:
    names = getattr(error, "type", None), getattr(error, "error_code", None)
    return "insufficient_quota" in names or "enforced_spend_limit_reached" in names


def _moment(date: str) -> float:
    moment = parsedate_to_datetime(date)
    # The asctime form names no zone, but every HTTP date is in GMT.
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _asked_wait(error: Exception) -> float:
    headers = getattr(getattr(error, "response", None), "headers", {})
    value = headers.get("retry-after", "")
    for read in (
        lambda: float(headers.get("retry-after-ms", "")) / 1000,
        lambda: float(value),
        lambda: _moment(value) - time.time(),
    ):
        with contextlib.suppress(ValueError):
            return read()
    return 0


async def _persist(call: Callable[[], Awaitable[Any]], log: Log, limits: Limits) -> Any:
    """The retry loop, for the model and the tools alike."""
    retries = 0
    while True:
        try:
            async with asyncio.timeout(limits.call_timeout):
                return await call()
        except Exception as error:  # not BaseException: a cancel has to get through
            problem = _KEY.sub("[redacted key]", f"{type(error).__name__}: {error}")
            log(problem)
            if _is_hopeless(error):
                raise _GiveUp(f"Retrying cannot help. {problem}") from None
            if retries == limits.max_retries:
                raise _GiveUp(f"No retries are left. {problem}") from None
            backoff = min(2**retries, 30) + random.random()
            await asyncio.sleep(max(backoff, _asked_wait(error)))
        retries += 1


async def _whole_reply(model: Model, messages: list[Message]) -> Reply:
    reply = await model(messages)
    if reply.stop_reason is None:
        raise ConnectionError("the stream ended before the reply did")
    return reply


async def _converse(task: str, model: Model, tools: Tools, log: Log, limits: Limits) -> str:
    messages = [user_message(task)]
    for _ in range(limits.max_turns):
        reply = await _persist(partial(_whole_reply, model, messages), log, limits)
        if not reply.tool_calls:
            return reply.text
        messages.append(assistant_message(reply))
        for call in reply.tool_calls:
            run_tool = partial(tools, call.name, call.arguments, idempotency_key=call.id)
            messages.append(tool_message(call, await _persist(run_tool, log, limits)))
    raise _GiveUp(f"The model had not finished after {limits.max_turns} turns.")


# END SOLUTION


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
    # BEGIN SOLUTION: start from a copy of naive_agent's body, and add helpers as you go
    try:
        async with asyncio.timeout(limits.max_seconds):
            return Outcome(done=True, text=await _converse(task, model, tools, log, limits))
    except TimeoutError:
        return Outcome(done=False, reason=f"The run took all of its {limits.max_seconds:g} s.")
    except _GiveUp as stop:
        return Outcome(done=False, reason=str(stop))
    # END SOLUTION
