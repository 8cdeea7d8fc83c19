"""Decides which attempts are retries: the same call again, to the same callee, after it failed."""

import itertools
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pytest_agentlab.sim.faults import PromptTooLong
from pytest_agentlab.sim.lineage import Moment
from pytest_agentlab.sim.replies import has_failed
from pytest_agentlab.sim.requests import Message, Request

# These say how a call is made, and may change between its attempts.
_NOT_THE_CALL = ("idempotency_key", "timeout")
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_call_numbers = itertools.count(1)


def _text_of(value: object) -> str:
    """Two equal objects that were made one after the other get the same text."""
    try:
        return _ADDRESS.sub("", repr(value))
    except Exception:  # A repr that fails must not make the call fail.
        return type(value).__name__


def _without_ids(message: Message) -> str:
    """A conversation that is held again has new ids, but it is the same conversation."""
    calls = [(call.name, call.arguments) for call in message.tool_calls]
    return repr((message.role, message.text, calls))


@dataclass
class Attempt:
    """One use of a script, in memory or through a model server."""

    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    request: Request | None = None
    moment: Moment = field(default_factory=Moment)

    @cached_property
    def model(self) -> str:
        return self.request.model if self.request else _text_of(self.kwargs.get("model", ""))

    @cached_property
    def content(self) -> str:
        """What is asked. A system prompt is left out, since it often has the time in it."""
        if self.request:
            return "".join(_without_ids(m) for m in self.request.messages if m.role != "system")
        named = sorted(item for item in self.kwargs.items() if item[0] not in _NOT_THE_CALL)
        return _text_of((self.args, named))

    @cached_property
    def size(self) -> int:
        return len(_text_of((self.args, self.kwargs)))

    @cached_property
    def conversation(self) -> tuple[tuple[str, str], ...]:
        """The role and the content of each message. In memory, they are the first list given."""
        if self.request:
            return tuple((each.role, _without_ids(each)) for each in self.request.messages)
        lists = [value for value in (*self.args, *self.kwargs.values()) if isinstance(value, list)]
        return tuple((_role_of(each), _text_of(each)) for each in (lists[0] if lists else ()))


def _role_of(message: object) -> str:
    role = message.get("role") if isinstance(message, dict) else getattr(message, "role", None)
    return "assistant" if role == "model" else str(role)


@dataclass
class _Failure:
    call: int
    moment: Moment
    model: str
    content: str
    too_long: int | None
    """The size of the request, if it was refused as too long."""

    def is_repeated_by(self, attempt: Attempt) -> bool:
        no_shorter = self.too_long is not None and attempt.size >= self.too_long
        is_same = attempt.model == self.model and (attempt.content == self.content or no_shorter)
        return is_same and attempt.moment.follows(self.moment)


class Retries:
    """Numbers the calls to one callee. All the attempts at one call get the same number."""

    def __init__(self) -> None:
        self._failures: list[_Failure] = []

    def number(self, attempt: Attempt, step: object) -> int:
        failed = next((f for f in reversed(self._failures) if f.is_repeated_by(attempt)), None)
        if failed:
            self._failures.remove(failed)
        call = failed.call if failed else next(_call_numbers)
        if has_failed(step):
            too_long = attempt.size if isinstance(step, PromptTooLong) else None
            failure = _Failure(call, attempt.moment, attempt.model, attempt.content, too_long)
            self._failures.append(failure)
        return call
