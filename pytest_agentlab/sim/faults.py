"""Faults: exceptions that read like the vendors' own, for `script` and `model_server` alike."""

import json
import math
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

Vendor = Literal["anthropic", "openai"]


class Headers(Mapping[str, str]):
    """Looks names up in any case, as the SDKs' headers do."""

    def __init__(self, headers: Mapping[str, str]) -> None:
        self._headers = {name.lower(): str(value) for name, value in headers.items()}

    def __getitem__(self, name: str) -> str:
        return self._headers[name.lower()]

    def __iter__(self) -> Iterator[str]:
        return iter(self._headers)

    def __len__(self) -> int:
        return len(self._headers)

    def __repr__(self) -> str:
        return repr(self._headers)


@dataclass(frozen=True)
class Response:
    """An HTTP response. `body` is JSON data, or text."""

    status_code: int
    headers: Headers
    body: Any

    @property
    def text(self) -> str:
        return self.body if isinstance(self.body, str) else json.dumps(self.body)

    def json(self) -> Any:
        return json.loads(self.text)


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


class StatusFault(Fault):
    """An error response, with the attributes of the SDKs' `APIStatusError`.

    A model server words it for the protocol in use. In a script, `vendor` chooses the wording.
    """

    anthropic: tuple[int, str, str]
    """Status, error type and message."""
    openai: tuple[int, str, str | None, str]
    """Status, error type, code and message."""
    default_vendor: ClassVar[Vendor] = "anthropic"

    def __init__(self, *, vendor: Vendor | None = None) -> None:
        if vendor not in (None, "anthropic", "openai"):
            raise ValueError(f"vendor is 'anthropic' or 'openai', not {vendor!r}.")
        self.vendor = vendor or self.default_vendor
        self._headers: dict[str, str] = {}

    def response_from(self, vendor: Vendor) -> Response:
        body: dict[str, Any]
        if vendor == "anthropic":
            status, kind, message = self.anthropic
            body = {"type": "error", "error": {"type": kind, "message": message}}
        else:
            status, kind, code, message = self.openai
            param = "messages" if code == "context_length_exceeded" else None
            body = {"error": {"message": message, "type": kind, "param": param, "code": code}}
        headers = Headers({"content-type": "application/json", **self._headers})
        return Response(status, headers, body)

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
        body = self.response.body
        return body.get("error", body) if self.vendor == "openai" and type(body) is dict else body

    @property
    def code(self) -> str | None:
        body = self.response.body
        error = body.get("error") if isinstance(body, dict) else None
        return error.get("code", error.get("type")) if isinstance(error, dict) else None

    @property
    def message(self) -> str:
        return str(self)

    def __str__(self) -> str:
        response = self.response
        if isinstance(response.body, str):
            return response.body or f"Error code: {response.status_code}"
        # openai's SDK shows only the message, so a code such as insufficient_quota is not in it.
        shown = self.body["message"] if self.vendor == "openai" else response.body
        return f"Error code: {response.status_code} - {shown}"


class RateLimited(StatusFault):
    """429. `form` says how `retry_after` is sent: as "seconds", as "ms" or as a "date"."""

    anthropic = (
        429,
        "rate_limit_error",
        "This request would exceed the rate limit for your organization of 20,000 input tokens"
        " per minute. Please reduce the prompt length or the maximum tokens requested, or try"
        " again later.",
    )
    openai = (
        429,
        "tokens",
        "rate_limit_exceeded",
        "Rate limit reached for gpt-4o in organization org-example on tokens per min (TPM):"
        " Limit 30000, Used 28554, Requested 3082. Please try again later.",
    )

    def __init__(
        self,
        retry_after: float | None = None,
        *,
        form: Literal["seconds", "ms", "date"] = "seconds",
        vendor: Vendor | None = None,
    ) -> None:
        super().__init__(vendor=vendor)
        if form not in ("seconds", "ms", "date"):
            raise ValueError(f"form is 'seconds', 'ms' or 'date', not {form!r}.")
        if retry_after is not None and not 0 <= retry_after < 1e9:
            raise ValueError(f"retry_after is a number of seconds, not {retry_after!r}.")
        self.retry_after, self.form = retry_after, form
        self.summary = "rate limited"
        if retry_after is not None:
            self.summary += f", retry after {retry_after:.10g}s"
            self.summary += {"seconds": "", "ms": " (in ms)", "date": " (as a date)"}[form]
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


class Overloaded(StatusFault):
    """529 from Anthropic, 503 from OpenAI."""

    summary = "overloaded"
    anthropic = (529, "overloaded_error", "Overloaded")
    openai = (
        503,
        "server_error",
        None,
        "The engine is currently overloaded, please try again later.",
    )


class ServerError(StatusFault):
    """500."""

    summary = "server error (500)"
    anthropic = (500, "api_error", "Internal server error")
    openai = (
        500,
        "server_error",
        None,
        "The server had an error while processing your request. Sorry about that!",
    )


class QuotaExhausted(StatusFault):
    """No credit: a 429 from OpenAI that waiting will not cure, or a 400 from Anthropic."""

    summary = "quota exhausted"
    hopeless = True
    default_vendor = "openai"
    anthropic = (
        400,
        "invalid_request_error",
        "Your credit balance is too low to access the Anthropic API. Please go to Plans & Billing"
        " to upgrade or purchase credits.",
    )
    openai = (
        429,
        "insufficient_quota",
        "insufficient_quota",
        "You exceeded your current quota, please check your plan and billing details.",
    )


class Unauthorized(StatusFault):
    """401. With `key`, the message repeats that key in full, as some gateways do."""

    summary = "unauthorized (401)"
    hopeless = True

    def __init__(self, key: str = "", *, vendor: Vendor | None = None) -> None:
        super().__init__(vendor=vendor)
        self.anthropic = (401, "authentication_error", "invalid x-api-key" + (key and f": {key}"))
        message = f"Incorrect API key provided: {key or 'sk-****'}."
        self.openai = (401, "invalid_request_error", "invalid_api_key", message)


class PromptTooLong(StatusFault):
    """400. Only a shorter prompt helps."""

    summary = "prompt too long"
    hopeless = True
    anthropic = (400, "invalid_request_error", "prompt is too long: 219898 tokens > 200000 maximum")
    openai = (
        400,
        "invalid_request_error",
        "context_length_exceeded",
        "This model's maximum context length is 128000 tokens. However, your messages resulted in"
        " 134294 tokens. Please reduce the length of the messages.",
    )


class ToolConcurrency(StatusFault):
    """400: tool calls and their results got out of step."""

    summary = "tool concurrency error (400)"
    anthropic = (400, "invalid_request_error", "API Error: 400 due to tool use concurrency issues.")
    openai = (
        400,
        "invalid_request_error",
        None,
        "An assistant message with 'tool_calls' must be followed by tool messages responding to"
        " each 'tool_call_id'.",
    )


class HttpError(StatusFault):
    """Any status, body (text or JSON data) and headers, sent as they are."""

    def __init__(self, status: int, body: Any = "", headers: Mapping[str, str] = {}) -> None:
        super().__init__()
        if not isinstance(status, int) or not 200 <= status <= 599:
            raise ValueError(f"status is an HTTP status from 200 to 599, not {status!r}.")
        kind = "text/plain" if isinstance(body, str) else "application/json"
        self._response = Response(status, Headers({"content-type": kind, **headers}), body)
        self.summary = f"HTTP {status}"
        refused = 400 <= status <= 499 and status not in (408, 409, 429)
        self.hopeless = refused or self.code == "insufficient_quota"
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
        return str(self.response.body)
