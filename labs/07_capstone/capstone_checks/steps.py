"""The steps that only this lab needs. Each prints as a short piece of code."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from types import SimpleNamespace

from capstone_checks.texts import LEAKS, REPLIES
from pytest_agentlab import APIError, HttpError, Reply

_START = datetime(2026, 1, 15, 12, tzinfo=UTC)  # the clock's


@dataclass(frozen=True, repr=False)
class SlowReply(Reply):
    """A whole reply that takes time. By default it takes nearly all that an attempt has."""

    seconds: float = 59.9

    @property
    def summary(self):
        return f"replies after {self.seconds:g}s"


@dataclass(frozen=True, repr=False)
class OddReply(Reply):
    """A whole reply whose text is the one with this name in texts.REPLIES."""

    def __post_init__(self):
        vars(self).update(name=self.text, text=REPLIES[self.text])

    def __repr__(self):
        calls = f", {self.tool_calls!r}" if self.tool_calls else ""
        return f"OddReply({self.name!r}{calls})"

    @property
    def summary(self):
        return f"replies with a text that is {self.name}"


@dataclass(frozen=True, repr=False)
class StopsWith(Reply):
    """A whole reply with a stop reason of its own."""

    reason: str = "end_turn"

    @property
    def stop_reason(self):
        return self.reason


class Failure(HttpError):
    """An error that has only the attributes that it is given. It comes `after` some seconds."""

    def __init__(self, status=None, headers=None, *, said="It failed.", after=0, **attributes):
        super().__init__(status or 200, said, headers or {})
        self.said, self.seconds, self.attributes = said, after, attributes
        facts = {"status": status, **(headers or {}), **attributes}
        shown = [f"{name} {value}" for name, value in facts.items() if value is not None]
        self.summary = ", ".join(shown) or "an error with no status"
        if status:
            attributes["status_code"] = status
        if headers is not None:
            attributes["response"] = SimpleNamespace(headers=self.headers)
        if attributes.get("code") == "insufficient_quota":
            self.hopeless = True

    def __str__(self):
        return self.said

    def as_raised(self):
        return APIError(self.said, **self.attributes)


class NoHeaders(Failure):
    """An error that has a `response`, but no `response.headers`."""

    def __init__(self, status):
        super().__init__(status, response=SimpleNamespace(status_code=status))
        self.summary = f"status {status}, with a response that has no headers"


class OtherClass(Failure):
    """An error of this built-in class, with no text and no attributes."""

    def __init__(self, name):
        super().__init__(said="")
        self.kind = {kind.__name__: kind for kind in OTHER_CLASSES}[name]
        self.summary = name

    def as_raised(self):
        return self.kind()


OTHER_CLASSES = (Exception, ValueError, KeyError, TypeError, AttributeError, RuntimeError, OSError)


class Until(Failure):
    """Its `retry-after` is the date that is this many seconds after the start of the run."""

    def __init__(self, seconds, status=429, asctime=False):
        moment = _START + timedelta(seconds=seconds)
        date = moment.ctime() if asctime else format_datetime(moment, usegmt=True)
        super().__init__(status, {"Retry-After": date})
        self.until = seconds


class Leak(Failure):
    """An error whose text is the one with this name in texts.LEAKS."""

    def __init__(self, name, status=502, headers=None, **attributes):
        super().__init__(status, headers, said=LEAKS[name], **attributes)
        self.summary += f", quoting {name}"
