"""Reads one HTTP request, and sends a step as its response."""

import json
import socket
from collections.abc import Callable, Iterable
from http.server import BaseHTTPRequestHandler
from typing import Any

from pytest_agentlab.sim.connections import Listener, reset
from pytest_agentlab.sim.faults import (
    OnlyPings,
    Overloaded,
    Stall,
    StatusFault,
    StreamCut,
    StreamError,
    StreamStall,
)
from pytest_agentlab.sim.protocols.base import Content, Exchange
from pytest_agentlab.sim.replies import StreamEndsEarly, as_reply
from pytest_agentlab.sim.timing import Slow
from pytest_agentlab.sim.vendors import Headers, Response

JSON = Headers({"content-type": "application/json"})
_EVENTS = {"content-type": "text/event-stream"}
_BREAKS_OFF = (StreamError, StreamCut, StreamStall)
# A stall is this much longer than it says, so that a time-out of the same length comes first.
_TICK = 1e-6


class Handler(BaseHTTPRequestHandler):
    """One request per connection, so that an open connection always means work in progress."""

    protocol_version = "HTTP/1.1"

    def __init__(
        self, connection: socket.socket, listener: Listener, serve: Callable[["Handler"], None]
    ) -> None:
        self.listener, self._serve = listener, serve
        super().__init__(connection, ("", 0), None)  # type: ignore[arg-type]

    def log_message(self, *_: Any) -> None:
        pass

    def do_POST(self) -> None:
        self.close_connection = True
        self._serve(self)

    do_GET = do_HEAD = do_PUT = do_PATCH = do_DELETE = do_POST

    def read_json(self) -> Any:
        """None if the body is not JSON."""
        try:
            if self.headers.get("transfer-encoding", "").lower() != "chunked":
                return json.loads(self.rfile.read(max(int(self.headers["content-length"] or 0), 0)))
            data = b""
            while size := int(self.rfile.readline(), 16):
                data += self.rfile.read(size + 2)[:-2]
            self.rfile.readline()
            return json.loads(data)
        except ValueError:
            return None

    def play(self, step: Any, exchange: Exchange) -> None:
        """Raises an OSError if the client leaves before the end."""
        slow = step if isinstance(step, Slow) else Slow(step)
        step = slow.step
        if exchange.streamed and (
            isinstance(step, _BREAKS_OFF) or not isinstance(step, BaseException)
        ):
            self._play_stream(slow, exchange)
            return
        self._pause(slow.seconds)
        if isinstance(step, StreamError):
            self.send(Overloaded().response_from(exchange.vendor))
        elif isinstance(step, StreamCut | StreamStall):
            self.send(Response(200, JSON, exchange.whole(StreamEndsEarly(step.text))), cut=True)
        elif isinstance(step, StatusFault):
            self.send(step.response_from(exchange.vendor))
        elif isinstance(step, OnlyPings):
            self._ping(step, exchange)
        elif isinstance(step, TimeoutError):
            step = step if isinstance(step, Stall) else Stall()
        elif isinstance(step, BaseException):
            reset(self.connection)
        else:
            self.send(Response(200, JSON, exchange.whole(as_reply(step))))
        if isinstance(step, Stall) and not isinstance(step, OnlyPings):
            self._pause(step.seconds + _TICK)

    def _play_stream(self, slow: Slow, exchange: Exchange) -> None:
        step = slow.step
        reply = StreamEndsEarly(step.text) if isinstance(step, _BREAKS_OFF) else as_reply(step)
        self._pause(slow.latency)
        self._send_head(200, {**_EVENTS, "transfer-encoding": "chunked"})
        self._send_paced(exchange.stream(reply), slow)
        if isinstance(step, StreamError):
            self._send_chunk(exchange.error_event(step.response_from(exchange.vendor).body))
        if isinstance(step, StreamStall):
            self._pause(step.seconds + _TICK)
        elif not isinstance(step, StreamCut):
            self._send_chunk("")

    def _send_paced(self, events: Iterable[str], slow: Slow) -> None:
        wait = slow.first_token
        for event in events:
            if isinstance(event, Content):
                self._pause(wait)
                wait = slow.per_chunk
            self._send_chunk(event)

    def _ping(self, step: OnlyPings, exchange: Exchange) -> None:
        """Outside a stream, gateways keep a connection alive with blank lines before the JSON."""
        kind = _EVENTS if exchange.streamed else JSON
        self._send_head(200, {**kind, "transfer-encoding": "chunked"})
        left = step.seconds
        while left > 0:
            self._send_chunk(exchange.PING if exchange.streamed else "\n")
            self._pause(min(step.every, left))
            left -= step.every

    def _pause(self, seconds: float) -> None:
        self.listener.pause(self.connection, seconds)

    def send(self, response: Response, cut: bool = False) -> None:
        data = response.text.encode()
        self._send_head(
            response.status_code, {"content-length": str(len(data)), **response.headers}
        )
        self.wfile.write(data[: len(data) // 2] if cut else data)

    def _send_head(self, status: int, headers: dict[str, str]) -> None:
        self.send_response_only(status)
        for name, value in {**headers, "connection": "close"}.items():
            self.send_header(name, value)
        self.end_headers()

    def _send_chunk(self, text: str) -> None:
        """An empty chunk ends the body."""
        data = text.encode()
        self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))
