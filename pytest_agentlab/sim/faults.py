"""Faults: exceptions that read like the vendors' own, for `script` and `model_server` alike."""

import math
import time
from collections.abc import Mapping
from typing import Any, ClassVar, Literal, Self

from pytest_agentlab.sim import vendors
from pytest_agentlab.sim.vendors import VENDORS, Headers, Response, Vendor, Wording


class Fault(Exception):
    """Something that goes wrong with a call. Its repr is the code that makes it."""

    summary: str = "fault"
    """Its line in a timeline."""
    hopeless: bool = False
    """Whether the same request is bound to fail again."""
    retry_after: float | None = None
    _arguments: tuple[tuple[Any, ...], dict[str, Any]]

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        fault = super().__new__(cls)
        fault._arguments = (args, kwargs)
        return fault

    def __repr__(self) -> str:
        args, kwargs = self._arguments
        parts = [*map(repr, args), *(f"{name}={value!r}" for name, value in kwargs.items())]
        return f"{type(self).__name__}({', '.join(parts)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (type(self), *self._arguments)

    def fire(self, now: float) -> None:
        """Called as the fault happens, with the time as `time.time` gives it."""


def _rebuild(kind: type[Fault], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Fault:
    return kind(*args, **kwargs)


def _require_one_of(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        *others, last = map(repr, choices)
        raise ValueError(f"{name} is {', '.join(others)} or {last}, not {value!r}.")


class StatusFault(Fault):
    """An error response, with the attributes that the SDKs' own errors have.

    A model server words it for the protocol in use. In a script, `vendor` chooses the wording.
    """

    anthropic: Wording
    openai: Wording
    gemini: Wording
    default_vendor: ClassVar[Vendor] = "anthropic"
    request_id = None

    def __init__(self, *, vendor: Vendor | None = None) -> None:
        self.vendor = vendor or self.default_vendor
        _require_one_of("vendor", self.vendor, VENDORS)

    def response_from(self, vendor: Vendor) -> Response:
        return vendors.error_response(vendor, getattr(self, vendor))

    @property
    def response(self) -> Response:
        return self.response_from(self.vendor)

    @property
    def status_code(self) -> int:
        return self.response.status_code

    @property
    def headers(self) -> Headers:
        return self.response.headers

    @property
    def body(self) -> Any:
        """openai's SDK keeps only what is under "error"; anthropic's keeps it all."""
        response = self.response
        return (response.error or response.body) if self.vendor == "openai" else response.body

    @property
    def code(self) -> str | int | None:
        """OpenAI's code, or Gemini's HTTP status. Anthropic has none, so it repeats `type`."""
        code: str | int | None = self.response.error.get("code", self.type)
        return code

    @property
    def type(self) -> str | None:
        return self.response.error.get("type")

    @property
    def param(self) -> str | None:
        return self.response.error.get("param")

    @property
    def error_code(self) -> str | None:
        return vendors.error_code(self.response)

    @property
    def status(self) -> str | None:
        """Gemini's name for the error, such as RESOURCE_EXHAUSTED."""
        return self.response.error.get("status")

    @property
    def details(self) -> Any:
        """google-genai keeps the whole body under this name."""
        return self.body if self.vendor == "gemini" else self.response.error.get("details")

    @property
    def api_message(self) -> str | None:
        return self.response.error.get("message")

    @property
    def message(self) -> str | None:
        return self.api_message if self.vendor == "gemini" else str(self)

    def __str__(self) -> str:
        return vendors.exception_text(self.vendor, self.response)


_OVER_QUOTA = "You exceeded your current quota, please check your plan and billing details."


class RateLimited(StatusFault):
    """429. `form` says how `retry_after` is sent: as "seconds", as "ms" or as a "date".

    Gemini has one form only: a `retryDelay` in the body, and no header.
    """

    anthropic = Wording(
        429,
        "rate_limit_error",
        "This request would exceed the rate limit for your organization of 20,000 input tokens"
        " per minute. Please reduce the prompt length or the maximum tokens requested, or try"
        " again later.",
    )
    openai = Wording(
        429,
        "tokens",
        "Rate limit reached for gpt-4o in organization org-example on tokens per min (TPM):"
        " Limit 30000, Used 28554, Requested 3082. Please try again later.",
        "rate_limit_exceeded",
    )
    gemini = Wording(429, "RESOURCE_EXHAUSTED", _OVER_QUOTA)

    def __init__(
        self,
        retry_after: float | None = None,
        *,
        form: Literal["seconds", "ms", "date"] = "seconds",
        vendor: Vendor | None = None,
    ) -> None:
        super().__init__(vendor=vendor)
        _require_one_of("form", form, ("seconds", "ms", "date"))
        if retry_after is not None and not 0 <= retry_after < 1e9:
            raise ValueError(f"retry_after is a number of seconds, not {retry_after!r}.")
        self.retry_after, self.form = retry_after, form
        self.summary = "rate limited"
        if retry_after is not None:
            self.summary += f", retry after {retry_after:.10g}s"
            self.summary += {"seconds": "", "ms": " (in ms)", "date": " (as a date)"}[form]
        self._headers: dict[str, str] = {}
        self.fire(time.time())

    def fire(self, now: float) -> None:
        if self.retry_after is None:
            return
        if self.form == "ms":
            self._headers = {"retry-after-ms": f"{self.retry_after * 1000:.13g}"}
        elif self.form == "date":
            from email.utils import formatdate

            moment = math.ceil(now + self.retry_after)
            self._headers = {"retry-after": formatdate(moment, usegmt=True)}
        else:
            self._headers = {"retry-after": f"{self.retry_after:.10g}"}

    def response_from(self, vendor: Vendor) -> Response:
        if vendor != "gemini":
            return vendors.error_response(vendor, getattr(self, vendor), self._headers)
        response = super().response_from(vendor)
        quota = {"quotaId": "GenerateRequestsPerMinutePerProjectPerModel"}
        details = [vendors.google_detail("QuotaFailure", violations=[quota])]
        if self.retry_after is not None:
            delay = f"{self.retry_after:.10g}s"
            details.append(vendors.google_detail("RetryInfo", retryDelay=delay))
        response.error["details"] = details
        return response


class Overloaded(StatusFault):
    """529 from Anthropic, 503 from the others."""

    summary = "overloaded"
    anthropic = Wording(529, "overloaded_error", "Overloaded")
    openai = Wording(
        503, "server_error", "The engine is currently overloaded, please try again later."
    )
    gemini = Wording(503, "UNAVAILABLE", "The model is overloaded. Please try again later.")


class ServerError(StatusFault):
    """500."""

    summary = "server error (500)"
    anthropic = Wording(500, "api_error", "Internal server error")
    openai = Wording(
        500,
        "server_error",
        "The server had an error while processing your request. Sorry about that!",
    )
    gemini = Wording(500, "INTERNAL", "An internal error has occurred.")


_LOW_BALANCE = (
    "Your credit balance is too low to access the Anthropic API. Please go to Plans & Billing"
    " to upgrade or purchase credits."
)
# Each form's summary, and then its wording by Anthropic, OpenAI and Gemini.
_NO_CREDIT = {
    "quota": (
        "quota exhausted",
        Wording(400, "invalid_request_error", _LOW_BALANCE),
        Wording(429, "insufficient_quota", _OVER_QUOTA, "insufficient_quota"),
        Wording(429, "RESOURCE_EXHAUSTED", _OVER_QUOTA),
    ),
    "credit": (
        "credit used up",
        Wording(402, "billing_error", _LOW_BALANCE),
        Wording(
            429, "insufficient_quota", "You have no credits remaining.", "credit_balance_exhausted"
        ),
        Wording(429, "RESOURCE_EXHAUSTED", "Your prepayment credits are depleted."),
    ),
    "spend_limit": (
        "spend limit reached",
        Wording(
            429,
            "rate_limit_error",
            "You have reached your API usage limits: your organization has crossed its monthly"
            " API usage threshold, set based on your organization's API tier.",
            "enforced_spend_limit_reached",
        ),
        Wording(
            429,
            "insufficient_quota",
            "The project has reached its enforced spend limit.",
            "project_spend_limit_exceeded",
        ),
        Wording(429, "RESOURCE_EXHAUSTED", "Your project has exceeded its monthly spending cap."),
    ),
}


class QuotaExhausted(StatusFault):
    """No money is left, so waiting will not help, although the status is often 429.

    `form` is "quota", "credit" (a prepaid balance) or "spend_limit" (a monthly cap).
    """

    hopeless = True
    default_vendor = "openai"

    def __init__(
        self,
        *,
        form: Literal["quota", "credit", "spend_limit"] = "quota",
        vendor: Vendor | None = None,
    ) -> None:
        super().__init__(vendor=vendor)
        _require_one_of("form", form, tuple(_NO_CREDIT))
        self.form = form
        self.summary, self.anthropic, self.openai, self.gemini = _NO_CREDIT[form]

    def response_from(self, vendor: Vendor) -> Response:
        response = super().response_from(vendor)
        if vendor == "gemini" and self.form == "quota":
            # Gemini's message is the same as for a rate limit. Only the quota's name differs.
            quota = {"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}
            response.error["details"] = [vendors.google_detail("QuotaFailure", violations=[quota])]
        return response


class Unauthorized(StatusFault):
    """401, or 400 from Gemini. With `key`, the message repeats it in full, as some gateways do."""

    summary = "unauthorized (401)"
    hopeless = True

    def __init__(self, key: str = "", *, vendor: Vendor | None = None) -> None:
        super().__init__(vendor=vendor)
        quoted = f": {key}" if key else ""
        self.anthropic = Wording(401, "authentication_error", f"invalid x-api-key{quoted}")
        message = f"Incorrect API key provided: {key or 'sk-****'}."
        self.openai = Wording(401, "invalid_request_error", message, "invalid_api_key")
        message = f"API key not valid{quoted}. Please pass a valid API key."
        self.gemini = Wording(400, "INVALID_ARGUMENT", message, "API_KEY_INVALID")


# OpenAI's message for each form, and the parameter that it blames.
_TOO_LONG = {
    "length": (
        "This model's maximum context length is 128000 tokens. However, your messages resulted in"
        " 134294 tokens. Please reduce the length of the messages.",
        "messages",
    ),
    "window": (
        "Your input exceeds the context window of this model. Please adjust your input and try"
        " again.",
        "input",
    ),
    "limit": (
        "Input tokens exceed the configured limit of 272000 tokens. Your messages resulted in"
        " 289650 tokens. Please reduce the length of the messages.",
        "messages",
    ),
}


class PromptTooLong(StatusFault):
    """400. Only a shorter prompt helps.

    OpenAI has three wordings with one `code`. `form` picks "length", "window" or "limit".
    """

    summary = "prompt too long"
    hopeless = True
    anthropic = Wording(
        400, "invalid_request_error", "prompt is too long: 219898 tokens > 200000 maximum"
    )
    gemini = Wording(
        400,
        "INVALID_ARGUMENT",
        "The input token count (1196265) exceeds the maximum number of tokens allowed (1048576).",
    )

    def __init__(
        self, *, form: Literal["length", "window", "limit"] = "length", vendor: Vendor | None = None
    ) -> None:
        super().__init__(vendor=vendor)
        _require_one_of("form", form, tuple(_TOO_LONG))
        self.form = form
        message, param = _TOO_LONG[form]
        code = "context_length_exceeded"
        self.openai = Wording(400, "invalid_request_error", message, code, param)


class ToolConcurrency(StatusFault):
    """400: the history has a tool call without its result. Only a repaired history helps.

    The name and the Anthropic text are how one client, Claude Code, words this error.
    It is no refusal of parallel calls.
    """

    summary = "tool calls and results do not match (400)"
    hopeless = True
    anthropic = Wording(
        400, "invalid_request_error", "API Error: 400 due to tool use concurrency issues."
    )
    openai = Wording(
        400,
        "invalid_request_error",
        "An assistant message with 'tool_calls' must be followed by tool messages responding to"
        " each 'tool_call_id'.",
    )
    gemini = Wording(
        400,
        "INVALID_ARGUMENT",
        "Please ensure that the number of function response parts is equal to the number of"
        " function call parts of the function call turn.",
    )


_NO_CREDIT_NAMES = (
    "insufficient_quota",
    "billing_not_active",
    "credit_balance_exhausted",
    "api_key_spend_limit_exceeded",
    "project_spend_limit_exceeded",
    "organization_spend_limit_exceeded",
    "contract_spend_limit_reached",
    "enforced_spend_limit_reached",
)


class HttpError(StatusFault):
    """Any status, body (text or JSON data) and headers, sent as they are."""

    def __init__(
        self,
        status: int,
        body: Any = "",
        headers: Mapping[str, str] = {},
        *,
        vendor: Vendor | None = None,
    ) -> None:
        super().__init__(vendor=vendor)
        if not isinstance(status, int) or not 200 <= status <= 599:
            raise ValueError(f"status is an HTTP status from 200 to 599, not {status!r}.")
        kind = "text/plain" if isinstance(body, str) else "application/json"
        self._response = Response(status, Headers({"content-type": kind, **headers}), body)
        self.summary = f"HTTP {status}"
        refused = 400 <= status <= 499 and status not in (408, 409, 429)
        names = (self.code, self.type, self.error_code)
        self.hopeless = refused or any(name in _NO_CREDIT_NAMES for name in names)
        for name, per_second in (("retry-after", 1), ("retry-after-ms", 1000)):
            if (value := self.headers.get(name, "")).replace(".", "", 1).isdecimal():
                self.retry_after = float(value) / per_second

    def response_from(self, vendor: Vendor) -> Response:
        return self._response


class Unavailable(HttpError):
    """503, in plain text from the proxy in front of the model."""

    def __init__(self) -> None:
        reason = "upstream connect error or disconnect/reset before headers. reset reason: overflow"
        super().__init__(503, reason)
        self.summary = "unavailable (503)"


class BadGateway(HttpError):
    """502, as a gateway's HTML page."""

    def __init__(self) -> None:
        page = (
            "<html>\n<head><title>502 Bad Gateway</title></head>\n<body>\n<center><h1>502 Bad"
            " Gateway</h1></center>\n<hr><center>cloudflare</center>\n</body>\n</html>"
        )
        super().__init__(502, page, {"content-type": "text/html"})
        self.summary = "bad gateway (502, an HTML page)"


class ConnectionReset(Fault, ConnectionResetError):
    """The connection drops before any response."""

    summary = "connection reset"

    def __init__(self) -> None:
        self.errno, self.strerror = self.args = (104, "Connection reset by peer")


class ReplyLost(ConnectionReset):
    """The call took effect, and then the connection dropped. The caller sees only a reset."""

    summary = "done, but the reply is lost (connection reset)"


class Stall(Fault, TimeoutError):
    """No response. In a script, the call hangs for `seconds` and then times out."""

    summary = "stalls"

    def __init__(self, seconds: float = 600) -> None:
        self.args = ("Request timed out.",)
        if not seconds >= 0:
            raise ValueError(f"A stall lasts a number of seconds, not {seconds!r}.")
        self.seconds = seconds


class NoAnswer(Stall):
    """The connection stays open and nothing ever comes, so only the caller's time-out ends it."""

    summary = "never answers"
    NO_TIME_OUT = "The code has no time-out: it was still waiting for an answer after 24 hours."

    def __init__(self) -> None:
        super().__init__(24 * 3600)


class StreamStall(Stall):
    """After `text` has arrived, nothing more does for `seconds`. Then the connection drops."""

    summary = "stream stalls midway"

    def __init__(self, text: str = "The answer is", seconds: float = 600) -> None:
        super().__init__(seconds)
        self.text = text


class OnlyPings(Stall):
    """Keep-alives come, and no content. They defeat a read time-out, but not a deadline."""

    summary = "sends only pings"

    def __init__(self, seconds: float = 7200, *, every: float = 30) -> None:
        super().__init__(seconds)
        if not 0 < every < 1e9:
            raise ValueError(f"every is a number of seconds above 0, not {every!r}.")
        self.every = every


class StreamCut(Fault, ConnectionError):
    """The connection drops after `text` has arrived."""

    summary = "stream cut"

    def __init__(self, text: str = "The answer is") -> None:
        self.args = ("peer closed connection without sending complete message body",)
        self.text = text


class StreamError(Overloaded):
    """After status 200 and `text`, the stream carries an error event."""

    summary = "error event in the stream (overloaded)"

    def __init__(self, text: str = "The answer is", *, vendor: Vendor | None = None) -> None:
        super().__init__(vendor=vendor)
        self.text = text

    def response_from(self, vendor: Vendor) -> Response:
        body = super().response_from(vendor).body
        return Response(200, Headers({"content-type": "text/event-stream"}), body)

    def __str__(self) -> str:
        return str(self.api_message) if self.vendor == "openai" else super().__str__()
