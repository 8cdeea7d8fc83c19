"""How each vendor sends an error over HTTP, and how its SDK then words the exception."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

Vendor = Literal["anthropic", "openai", "gemini"]
VENDORS: tuple[Vendor, ...] = ("anthropic", "openai", "gemini")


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

    @property
    def error(self) -> dict[str, Any]:
        """What the body has under "error", where every vendor puts the cause."""
        error = self.body.get("error") if isinstance(self.body, dict) else None
        return error if isinstance(error, dict) else {}


class Wording(NamedTuple):
    """One error in one vendor's terms."""

    status: int
    kind: str
    """The error's `type`, which Gemini calls its `status`."""
    message: str
    code: str | None = None
    """OpenAI's `code`, Anthropic's `error_code` or Gemini's `reason`."""
    param: str | None = None


def error_response(vendor: Vendor, wording: Wording, headers: Mapping[str, str] = {}) -> Response:
    status, kind, message, code, param = wording
    body: dict[str, Any]
    if vendor == "anthropic":
        body = {"type": "error", "error": {"type": kind, "message": message}}
        if code:
            body["error"]["details"] = {"error_code": code}
    elif vendor == "openai":
        body = {"error": {"message": message, "type": kind, "param": param, "code": code}}
    else:
        body = {"error": {"code": status, "message": message, "status": kind}}
        if code:
            body["error"]["details"] = [google_detail("ErrorInfo", reason=code)]
    return Response(status, Headers({"content-type": "application/json", **headers}), body)


def google_detail(kind: str, **fields: object) -> dict[str, object]:
    return {"@type": f"type.googleapis.com/google.rpc.{kind}", **fields}


def error_code(response: Response) -> str | None:
    """Anthropic's name for the exact cause, if it gave one."""
    details = response.error.get("details")
    return details.get("error_code") if isinstance(details, dict) else None


def exception_text(vendor: Vendor, response: Response) -> str:
    """What `str` gives for the exception that the vendor's SDK raises on this response."""
    status, error = response.status_code, response.error
    if vendor == "gemini":
        return f"{status} {error.get('status')}. {response.body}"
    if vendor == "openai":
        # The SDK shows only the message, so a code such as insufficient_quota is not in the text.
        message = error.get("message")
        return f"Error code: {status}" + (f" - {message}" if message else "")
    text = response.body
    if not isinstance(text, str):
        compact = json.dumps(response.body, separators=(",", ":"), ensure_ascii=False)
        text = error.get("message") or compact
    if status >= 400 or not text:
        text = f"{status} {text or 'status code (no body)'}"
    facts = {"error_code": error_code(response), "path": "/v1/messages", "type": error.get("type")}
    shown = ", ".join(f"{name}: {value}" for name, value in facts.items() if value)
    return f"{text} ({shown})"
