"""What the protocols share."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from pytest_agentlab.sim.replies import Reply, ToolCall
from pytest_agentlab.sim.requests import Message
from pytest_agentlab.sim.vendors import Vendor

Json = dict[str, Any]
CREATED = 1_768_478_400
"""The time stamp of every reply: the moment at which a clock starts."""


class Malformed(Exception):
    """The vendor would refuse this request."""

    def __init__(self, reason: str, status: int = 400, code: str | None = None) -> None:
        super().__init__(reason)
        self.status, self.code = status, code


class NotSpoken(Exception):
    """The vendor may well accept this request, but this server cannot answer it."""


class Content(str):
    """An event of a stream that carries content. `Slow` puts its pauses before these."""


class Exchange(ABC):
    """One request in one protocol, and the ways to answer it.

    `held` has the conversations that the server was asked to keep, by the id of their last reply.
    `number` makes the ids in the reply unique.
    """

    vendor: ClassVar[Vendor]
    PATH: ClassVar[re.Pattern[str]]
    PING: ClassVar[str] = ": keep-alive\n\n"

    def __init__(self, url: re.Match[str], body: Json, held: Json, number: int) -> None:
        self.url, self.body, self.held, self.number = url, body, held, number
        self.model = body.get("model", "")
        self.streamed = bool(body.get("stream"))
        self.only_counts = bool(url.groupdict().get("count"))
        self.messages = tuple(self.read())

    @abstractmethod
    def read(self) -> list[Message]:
        """The whole conversation. Raises `Malformed` or `NotSpoken`."""

    @abstractmethod
    def whole(self, reply: Reply) -> Json:
        """The body of a reply that is not streamed."""

    @abstractmethod
    def stream(self, reply: Reply) -> Iterator[str]:
        """Server-sent events. They break off after the content if there is no stop reason."""

    def error_event(self, body: Json) -> str:
        return event(body)

    def count(self) -> Json:
        """The answer to a request that only counts tokens."""
        return {"input_tokens": self.tokens_sent}

    @property
    def tokens_sent(self) -> int:
        return sum(_tokens(message.text, message.tool_calls) for message in self.messages)

    def tokens_in(self, reply: Reply) -> int:
        return _tokens(reply.thinking + reply.text, reply.tool_calls)

    def calls_of(self, reply: Reply, prefix: str) -> list[ToolCall]:
        """The reply's tool calls, each with an id."""
        return [
            replace(call, id=call.id or f"{prefix}_{self.number}_{index}")
            for index, call in enumerate(reply.tool_calls)
        ]

    def require_model(self) -> None:
        require(isinstance(self.model, str) and self.model, "'model' is missing")


def _tokens(text: str, calls: Sequence[ToolCall]) -> int:
    """A rough count: one token for every four characters."""
    return (len(text) + sum(len(call.arguments_text) for call in calls)) // 4 + 1


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Malformed(reason)


def objects(items: object, name: str) -> list[Json]:
    """`items`, which the request calls `name`, checked to be a list of at least one object."""
    if isinstance(items, list) and items and all(isinstance(item, dict) for item in items):
        return items
    raise Malformed(f"{name} must be a list of at least one object")


def require_role(message: Json, where: str, roles: Sequence[str]) -> None:
    require(message.get("role") in roles, f"{where} needs a 'role' of {' or '.join(roles)}")


def text_of(content: object) -> str:
    """The text of a string or of a list of parts. Other parts, such as images, stay as JSON."""
    if isinstance(content, list):
        return "".join(map(text_of, content))
    if isinstance(content, dict) and isinstance(content.get("text"), str):
        return str(content["text"])
    if content is None or isinstance(content, str):
        return content or ""
    return json.dumps(content, ensure_ascii=False)


def tool_call(name: object, arguments: object, id: object) -> ToolCall:
    """A call as a client sent it back. `arguments` may be JSON text."""
    if isinstance(arguments, str):
        try:
            parsed = json.loads(arguments)
        except ValueError:
            parsed = None
        arguments = parsed if isinstance(parsed, dict) else arguments
    return ToolCall(str(name), arguments if isinstance(arguments, dict | str) else {}, str(id))


def located(messages: Iterable[Message], where: str) -> list[Message]:
    return [replace(message, origin=where) for message in messages]


def require_results_after_calls(messages: Sequence[Message]) -> None:
    """Each tool call has exactly one result, and nothing comes between the calls and results."""
    waiting: list[str] = []
    answered: set[str] = set()
    asked_in = ""
    for message in [*messages, Message("user")]:
        if message.role == "tool":
            id = message.tool_call_id
            if id not in waiting:
                require(id not in answered, f"tool call {id!r} has more than one result")
                raise Malformed(
                    f"the result for {id!r} in {message.origin} follows no such tool call"
                )
            waiting.remove(id)
            answered.add(id)
        elif waiting:
            raise Malformed(
                f"tool call {waiting[0]!r} in {asked_in} has no result right after it; results"
                " come before any other text or message"
            )
        else:
            waiting, answered = [call.id for call in message.tool_calls], set()
            asked_in = message.origin


def joined(messages: Sequence[Message]) -> list[Message]:
    """Makes one turn of the assistant's messages that follow each other."""
    turns: list[Message] = []
    for message in messages:
        if turns and message.role == turns[-1].role == "assistant":
            last = turns.pop()
            calls = last.tool_calls + message.tool_calls
            message = replace(message, text=last.text + message.text, tool_calls=calls)
        turns.append(message)
    return turns


def event(data: Json, name: str = "") -> str:
    """A server-sent event."""
    line = f"data: {json.dumps(data)}\n\n"
    return f"event: {name}\n{line}" if name else line
