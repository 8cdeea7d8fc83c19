"""What a caller asked for, in the same terms for every protocol."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pytest_agentlab.sim.replies import ToolCall
from pytest_agentlab.sim.vendors import Headers

Role = Literal["system", "user", "assistant", "tool"]


@dataclass(frozen=True)
class Message:
    """A part of a conversation. Each tool result is a message of its own, with the role "tool"."""

    role: Role
    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str = ""
    origin: str = field(default="an earlier reply", compare=False, repr=False)
    """Its place in the request, for error messages."""


@dataclass(frozen=True)
class Request:
    """What a client sent, and when. `json` is None if the body was not JSON."""

    time: float
    path: str
    headers: Headers
    json: Any
    model: str = ""
    messages: tuple[Message, ...] = ()
    """The whole conversation, with the turns that the server was asked to hold."""
    stream: bool = False

    @property
    def text(self) -> str:
        """The text of the last message."""
        return self.messages[-1].text if self.messages else ""
