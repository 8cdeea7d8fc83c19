"""JSON lines over a socket. Never pickle: the other end runs somebody's answer."""

import json
import socket
from typing import Any

Message = dict[str, Any]
_LONGEST = 1 << 25


class Channel:
    def __init__(self, connection: socket.socket) -> None:
        self.socket = connection
        self._buffer = bytearray()

    def send(self, message: Message) -> None:
        self.socket.settimeout(30)
        self.socket.sendall(json.dumps(message).encode() + b"\n")

    def receive(self, timeout: float | None = None) -> Message | None:
        """The next message, or None if it has not come in time.

        Raises EOFError once the other end is gone, and ValueError for what is no message.
        """
        self.socket.settimeout(timeout)
        while b"\n" not in self._buffer:
            try:
                data = self.socket.recv(1 << 16)
            except (TimeoutError, BlockingIOError):
                return None
            except OSError:
                data = b""
            if not data:
                raise EOFError
            self._buffer += data
            if len(self._buffer) > _LONGEST:
                raise ValueError("the message is too long")
            if timeout is not None and b"\n" not in data:
                return None
        line, _, self._buffer = self._buffer.partition(b"\n")
        try:
            message = json.loads(line)
        except RecursionError:
            message = None
        if not isinstance(message, dict):
            raise ValueError("not a message")
        return message
