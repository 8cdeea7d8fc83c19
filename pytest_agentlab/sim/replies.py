"""Steps that are answers from a model, for when a plain string is not enough."""

from dataclasses import dataclass, field, fields
from typing import Any


class _Brief:
    def __repr__(self: Any) -> str:
        """The code that makes it, without the arguments that have their defaults."""
        parts: list[str] = []
        for index, each in enumerate(fields(self)):
            default = each.default_factory() if callable(each.default_factory) else each.default
            if (value := getattr(self, each.name)) != default:
                parts.append(repr(value) if len(parts) == index else f"{each.name}={value!r}")
        return f"{type(self).__name__}({', '.join(parts)})"


@dataclass(frozen=True, repr=False)
class ToolCall(_Brief):
    """The model asks for a tool. As a step, it is a reply with this one call."""

    name: str
    arguments: dict[str, Any] = field(default_factory=dict)
    id: str = ""


@dataclass(frozen=True, repr=False)
class Reply(_Brief):
    """Text, tool calls or both."""

    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()

    @property
    def stop_reason(self) -> str | None:
        return "tool_use" if self.tool_calls else "end_turn"

    @property
    def summary(self) -> str:
        if self.tool_calls:
            return "asks for " + ", ".join(call.name for call in self.tool_calls)
        return repr(self.text)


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


def as_reply(step: str | Reply | ToolCall) -> Reply:
    if isinstance(step, ToolCall):
        return Reply(tool_calls=(step,))
    return Reply(step) if isinstance(step, str) else step
