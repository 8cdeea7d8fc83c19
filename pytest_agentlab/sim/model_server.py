"""A loopback server that plays a script to a real Anthropic or OpenAI client."""

import json
import socket
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from typing import Any, Self

from pytest_agentlab.sim.connections import Listener, reset
from pytest_agentlab.sim.faults import (
    Fault,
    Overloaded,
    Stall,
    StatusFault,
    StreamCut,
    StreamError,
)
from pytest_agentlab.sim.protocols import APIS, Api, Json
from pytest_agentlab.sim.replies import MaxTokens, Reply, StreamEndsEarly, ToolCall, as_reply
from pytest_agentlab.sim.script import Script
from pytest_agentlab.sim.stop import ScriptExhausted
from pytest_agentlab.sim.timeline import Timeline
from pytest_agentlab.sim.vendors import Headers, Response

_JSON = Headers({"content-type": "application/json"})
_SDK_RETRY = " The SDK retried by itself: give it max_retries=0, or give the server repeat=True."


@dataclass(frozen=True)
class Request:
    """What a client sent, and when. `json` is None if the body was not JSON."""

    time: float
    path: str
    headers: Headers
    json: Any


class ModelServer:
    """Answers each request with the next step. Give `url` to either SDK as its `base_url`.

    `repeat=True` plays the last step again and again. `allow_unused=True` lets faults go unfired.
    A `Script` as the only step is played as it is.
    """

    def __init__(
        self, *steps: Any, repeat: bool = False, allow_unused: bool = False, name: str = ""
    ) -> None:
        if len(steps) == 1 and isinstance(steps[0], Script):
            self.script = steps[0]
        else:
            self.script = Script(*steps, repeat=repeat, name=name)
        for step in self.script.steps:
            if not isinstance(
                step, str | Reply | ToolCall | Fault | ConnectionError | TimeoutError
            ):
                raise TypeError(
                    f"A model server cannot send {step!r}. A step is a string, a Reply, a ToolCall"
                    " or a fault; for a raw response, use HttpError(status, body, headers)."
                )
        self.allow_unused = allow_unused
        self.requests: list[Request] = []
        self.problems: list[str] = []
        """Why requests were refused: they were malformed, or came past the end of the script."""
        self._lock = threading.Lock()
        self._listener = Listener(lambda connection: _Handler(connection, ("", 0), self))
        self.url = "http://{}:{}".format(*self._listener.address)

    @property
    def timeline(self) -> Timeline:
        return self.script.timeline

    def verify(self) -> None:
        """Fail if a request was refused, or if a scripted fault never fired."""
        __tracebackhide__ = True
        problems = list(dict.fromkeys(self.problems))[:3]
        faults = BaseException | MaxTokens | StreamEndsEarly
        unused = [repr(step) for step in self.script.remaining if isinstance(step, faults)]
        if unused and not self.allow_unused:
            problems.append(
                f"Scripted but never fired: {', '.join(unused)}."
                " If that is expected, pass allow_unused=True."
            )
        if problems:
            raise AssertionError("\n".join([*problems, str(self.timeline)]).strip())

    def close(self) -> None:
        self._listener.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        __tracebackhide__ = True
        self.close()
        if error_type is None:
            self.verify()

    def _take(self, path: str, headers: Headers, body: Any, problem: str) -> Any:
        """The step for a request, or the response that refuses it."""
        with self._lock:
            self.requests.append(Request(self.timeline.now(), path, headers, body))
            if problem:
                self.timeline.record("call", f"malformed: {problem}", source=self.script.name)
                problem = f"The model server got a malformed request: {problem}."
            else:
                try:
                    return self.script.take(body)
                except ScriptExhausted as stop:
                    problem = f"The model server ran out of steps. {stop}"
                    if headers.get("x-stainless-retry-count", "0") != "0":
                        problem += _SDK_RETRY
            self.problems.append(problem)
        error = {"type": "invalid_request_error", "message": problem}
        headers = Headers({**_JSON, "x-should-retry": "false"})
        return Response(400, headers, {"type": "error", "error": error})


class _Handler(BaseHTTPRequestHandler):
    """One request per connection, so that an open connection always means work in progress."""

    protocol_version = "HTTP/1.1"

    def __init__(self, connection: socket.socket, address: Any, owner: ModelServer) -> None:
        self.owner = owner
        super().__init__(connection, address, None)  # type: ignore[arg-type]

    def log_message(self, *_: Any) -> None:
        pass

    def do_POST(self) -> None:
        self.close_connection = True
        path = self.path.partition("?")[0]
        length = self.headers.get("content-length", "")
        try:
            body = json.loads(self.rfile.read(int(length) if length.isdecimal() else 0))
        except ValueError:
            body = None
        api = APIS.get(path)
        if api is None or self.command != "POST":
            problem = f"{self.command} {path} is neither POST /v1/messages nor /v1/chat/completions"
            if path.endswith("/responses"):
                problem += " (OpenAI's Responses API is not supported)"
        else:
            problem = api.check(body) if isinstance(body, dict) else "its body is not a JSON object"
        step = self.owner._take(path, Headers(dict(self.headers)), body, problem)
        if isinstance(step, Response):
            self._send(step)
        elif api:
            self._play(step, api, body)

    do_GET = do_PUT = do_PATCH = do_DELETE = do_POST

    def _play(self, step: Any, api: Api, request: Json) -> None:
        number, streamed = len(self.owner.requests), request.get("stream")
        if isinstance(step, StreamError) and not streamed:
            step = Overloaded()
        if isinstance(step, StreamError | StreamCut):
            partial = StreamEndsEarly(step.text)
            events = list(api.stream(partial, request, number))
            if isinstance(step, StreamError):
                self._stream([*events, api.error_event(step.response_from(api.vendor).body)])
            elif streamed:
                self._stream(events, cut=True)
            else:
                self._send(Response(200, _JSON, api.message(partial, request, number)), cut=True)
        elif isinstance(step, StatusFault):
            self._send(step.response_from(api.vendor))
        elif isinstance(step, TimeoutError):
            stall = step if isinstance(step, Stall) else Stall()
            self.owner._listener.stall(self.connection, stall.seconds)
        elif isinstance(step, BaseException):
            reset(self.connection)
        elif streamed:
            self._stream(api.stream(as_reply(step), request, number))
        else:
            self._send(Response(200, _JSON, api.message(as_reply(step), request, number)))

    def _send_head(self, status: int, headers: dict[str, str]) -> None:
        self.send_response_only(status)
        for name, value in {**headers, "connection": "close"}.items():
            self.send_header(name, value)
        self.end_headers()

    def _send(self, response: Response, cut: bool = False) -> None:
        data = response.text.encode()
        self._send_head(
            response.status_code, {"content-length": str(len(data)), **response.headers}
        )
        self.wfile.write(data[: len(data) // 2] if cut else data)

    def _stream(self, events: Iterable[str], cut: bool = False) -> None:
        self._send_head(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})
        for data in map(str.encode, events):
            self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))
        if not cut:
            self.wfile.write(b"0\r\n\r\n")


class ModelServers:
    """What the `model_server` fixture gives: call it with steps to start a server."""

    def __init__(self) -> None:
        self._servers: list[ModelServer] = []
        self._judged = False

    def __call__(
        self, *steps: Any, repeat: bool = False, allow_unused: bool = False, name: str = ""
    ) -> ModelServer:
        __tracebackhide__ = True
        server = ModelServer(*steps, repeat=repeat, allow_unused=allow_unused, name=name)
        self._servers.append(server)
        return server

    def verify(self) -> None:
        __tracebackhide__ = True
        self._judged = True
        for server in self._servers:
            server.verify()

    def forgive(self) -> None:
        """Verify nothing on the way out, because the test has already failed."""
        self._judged = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        __tracebackhide__ = True
        for server in self._servers:
            server.close()
        if error_type is None and not self._judged:
            self.verify()
