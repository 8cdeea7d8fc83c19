"""Steps that are answers from a model, for when a plain string is not enough."""

import json
from dataclasses import dataclass, field, fields
from typing import Any

_PIECE = 8


class ShortRepr:
    def __repr__(self: Any) -> str:
        """The code that makes it, without the arguments that have their defaults."""
        parts: list[str] = []
        for index, each in enumerate(fields(self)):
            default = each.default_factory() if callable(each.default_factory) else each.default
            if (value := getattr(self, each.name)) != default:
                by_position = len(parts) == index and not each.kw_only
                parts.append(repr(value) if by_position else f"{each.name}={value!r}")
        return f"{type(self).__name__}({', '.join(parts)})"


@dataclass(frozen=True, repr=False)
class ToolCall(ShortRepr):
    """The model asks for a tool. As a step, it is a reply with this one call.

    `arguments` is a dict. A string stands for broken arguments, and is sent as it is.
    """

    name: str
    arguments: dict[str, Any] | str = field(default_factory=dict)
    id: str = ""

    @property
    def is_broken(self) -> bool:
        return isinstance(self.arguments, str)

    @property
    def arguments_text(self) -> str:
        return self.arguments if isinstance(self.arguments, str) else json.dumps(self.arguments)


@dataclass(frozen=True, repr=False)
class Reply(ShortRepr):
    """Text, tool calls or both. `thinking` comes before them, as the model's reasoning."""

    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    thinking: str = field(default="", kw_only=True)

    @property
    def stop_reason(self) -> str | None:
        return "tool_use" if self.tool_calls else "end_turn"

    @property
    def summary(self) -> str:
        if not self.tool_calls:
            return repr(self.text)
        summary = "asks for " + ", ".join(call.name for call in self.tool_calls)
        if any(call.is_broken for call in self.tool_calls):
            summary += ", with broken arguments"
        return summary


@dataclass(frozen=True, repr=False)
class MaxTokens(Reply):
    """A reply that was cut at the token limit."""

    text: str = "The answer is"

    @property
    def stop_reason(self) -> str:
        return "max_tokens"

    @property
    def summary(self) -> str:
        return "reply cut at the token limit"


@dataclass(frozen=True, repr=False)
class StreamEndsEarly(Reply):
    """A stream that closes cleanly part way. Nothing is raised; only the stop reason is missing."""

    text: str = "The answer is"

    @property
    def stop_reason(self) -> None:
        return None

    @property
    def summary(self) -> str:
        return "stream ends early, with no stop reason"


@dataclass(frozen=True, repr=False)
class Refusal(Reply):
    """The model declines to answer. The status is 200, and nothing is raised."""

    text: str = "I can't help with that."

    @property
    def stop_reason(self) -> str:
        return "refusal"

    @property
    def summary(self) -> str:
        return "the model refuses"


def as_reply(step: str | Reply | ToolCall) -> Reply:
    if isinstance(step, ToolCall):
        return Reply(tool_calls=(step,))
    return Reply(step) if isinstance(step, str) else step


def has_failed(step: object) -> bool:
    """Whether the caller got an error, or a reply that it cannot use."""
    if isinstance(step, BaseException | MaxTokens | StreamEndsEarly | Refusal):
        return True
    return isinstance(step, Reply | ToolCall) and any(
        call.is_broken for call in as_reply(step).tool_calls
    )


def pieces(text: str) -> list[str]:
    """The chunks in which a stream carries this text."""
    return [text[start : start + _PIECE] for start in range(0, len(text), _PIECE)]
