"""The steps that only this lab needs. Each prints as a short piece of code."""

from dataclasses import dataclass

from pytest_agentlab import HttpError, Reply


@dataclass(frozen=True, repr=False)
class SlowReply(Reply):
    """A whole reply that takes nearly all of an attempt's time."""

    seconds = 59
    summary = "replies after 59s"


@dataclass(frozen=True, repr=False)
class LongReply(Reply):
    """A whole reply of many lines."""

    text: str = "".join(f"Order {n} is refunded.\n" for n in range(500)) + "That is all."
    summary = "replies with 501 lines"


class NoCredit(HttpError):
    """A spent quota on any status. Only its `code` says so."""

    def __init__(self, status):
        super().__init__(status, {"error": {"message": "No credit.", "code": "insufficient_quota"}})
        self.vendor = "openai"
        self.summary += ", code insufficient_quota"


class PastDate(HttpError):
    """A 429 whose `retry-after` is a date that has gone by."""

    def __init__(self):
        super().__init__(429, "slow down", {"Retry-After": "Thu, 15 Jan 2026 11:59:00 GMT"})
        self.summary = "rate limited, until a date that is past"


class ProxyError(HttpError):
    """A 502 whose text quotes what it is given."""

    def __init__(self, *quoted):
        super().__init__(502, "proxy refused " + " and ".join(quoted))
