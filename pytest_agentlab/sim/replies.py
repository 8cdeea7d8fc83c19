"""Steps that are answers from a model, for when a plain string is not enough."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class ToolCall:
    """The model asks for a tool. As a step, it is a reply with this one call."""

    name: str
    arguments: dict[str, Any] = field(default_factory=dict)
    id: str = ""


@dataclass(frozen=True)
class Reply:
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


@dataclass(frozen=True)
class MaxTokens(Reply):
    """A reply that was cut at the token limit."""

    text: str = "The answer is"

    @property
    def stop_reason(self) -> str:
        return "max_tokens"

    @property
    def summary(self) -> str:
        return "reply cut at the token limit"


@dataclass(frozen=True)
class StreamEndsEarly(Reply):
    """A stream that closes cleanly part way. Nothing is raised; only the stop reason is missing."""

    text: str = "The answer is"

    @property
    def stop_reason(self) -> None:
        return None

    @property
    def summary(self) -> str:
        return "stream ends early, with no stop reason"
