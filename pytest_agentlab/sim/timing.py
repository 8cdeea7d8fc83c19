"""Time inside a reply, and a limit on how often replies come."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Any

from pytest_agentlab.sim.faults import RateLimited
from pytest_agentlab.sim.replies import Reply, ShortRepr, ToolCall, as_reply, pieces

# A call that comes exactly on time must not be refused over a rounding error.
_ROUNDING = 1e-6


def made(step: Any) -> Any:
    """A step may be given as its class: `Overloaded` stands for `Overloaded()`."""
    return step() if isinstance(step, type) and issubclass(step, BaseException | Reply) else step


@dataclass(frozen=True, repr=False)
class Slow(ShortRepr):
    """Any step, with seconds of waiting in it. A reply that is not streamed takes their sum."""

    step: Any
    latency: float = 0
    """Before the status and the headers."""
    _: KW_ONLY
    first_token: float = 0
    """From the headers to the first chunk of content."""
    per_chunk: float = 0
    """Between two chunks, which have eight characters each."""

    def __post_init__(self) -> None:
        if isinstance(self.step, Slow):
            raise TypeError("Put all the times in one Slow, not one Slow inside another.")
        for name in ("latency", "first_token", "per_chunk"):
            seconds = getattr(self, name)
            if not isinstance(seconds, int | float) or not 0 <= seconds < 1e9:
                raise ValueError(f"{name} is a number of seconds, not {seconds!r}.")
        object.__setattr__(self, "step", made(self.step))

    @property
    def seconds(self) -> float:
        """How long the whole step takes."""
        gaps = max(self._chunks() - 1, 0) if self.per_chunk else 0
        return self.latency + self.first_token + self.per_chunk * gaps

    def _chunks(self) -> int:
        if not isinstance(self.step, str | Reply | ToolCall):
            return len(pieces(getattr(self.step, "text", "")))
        reply = as_reply(self.step)
        texts = [reply.thinking, reply.text, *(call.arguments_text for call in reply.tool_calls)]
        return sum(len(pieces(text)) for text in texts)


def without_delay(step: Any) -> Any:
    return step.step if isinstance(step, Slow) else step


class RateLimit:
    """Allows `calls` calls at once, and refills evenly at that many in every `per` seconds.

    A call over the limit gets a `RateLimited` that says how long to wait, and uses up no step.
    """

    def __init__(self, calls: int, per: float = 60) -> None:
        if not calls >= 1 or not 0 < per < 1e9:
            raise ValueError(
                f"A rate limit allows 1 call or more in some seconds, not {calls!r} in {per!r}."
            )
        self.calls, self.per = calls, per
        self._full_at = self._last_call = -math.inf

    def refusal(self, now: float) -> RateLimited | None:
        """Count a call at this time, or say why it is refused."""
        if now < self._last_call:  # The clock has been reset.
            self._full_at = now
        self._last_call = now
        full_at = max(self._full_at, now) + self.per / self.calls
        wait = full_at - self.per - now
        if wait > _ROUNDING:
            return RateLimited(retry_after=math.ceil(wait - _ROUNDING))
        self._full_at = full_at
        return None

    def __repr__(self) -> str:
        return f"RateLimit({self.calls!r}, per={self.per!r})"
