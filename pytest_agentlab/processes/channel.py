"""The one protocol: JSON lines over a socket. Never pickle: the other end may run an answer."""

import json
import socket
import struct
import sys
from typing import Any

Message = dict[str, Any]
_LONGEST = 1 << 25


class Channel:
    def __init__(self, connection: socket.socket) -> None:
        self.socket = connection
        self._buffer = bytearray()

    def send(self, message: Message) -> None:
        self._wait_at_most(30)
        self.socket.sendall(json.dumps(message).encode() + b"\n")

    def receive(self, timeout: float | None = None) -> Message | None:
        """The next message, or None if it has not come in time.

        Raises EOFError once the other end is gone, and ValueError for what is no message.
        """
        self._wait_at_most(timeout)
        while b"\n" not in self._buffer:
            try:
                data = self.socket.recv(1 << 16)
            except TimeoutError:
                return None
            except OSError:
                data = b""
            if not data:
                raise EOFError
            self._buffer += data
            if len(self._buffer) > _LONGEST:
                raise ValueError("the message is too long")
            if timeout is not None and b"\n" not in data:
                return None  # a sender that never ends its line must not stop the caller's clock
        line, _, self._buffer = self._buffer.partition(b"\n")
        try:
            message = json.loads(line)
        except RecursionError:
            message = None
        if not isinstance(message, dict):
            raise ValueError("not a message")
        return message

    def send_descriptors(self, descriptors: list[int]) -> None:
        socket.send_fds(self.socket, [b"\n"], descriptors)

    def receive_descriptors(self) -> list[int]:
        """Empty once the other end is gone."""
        self._wait_at_most(None)
        return socket.recv_fds(self.socket, 1, 8)[1]

    def sender(self, timeout: float) -> int | None:
        """On Linux, the process that sends the next message, by the id that it has for us.

        Inside bubblewrap a process knows itself by another id, so its own word is of no use.
        """
        if sys.platform != "linux":
            return None
        self._wait_at_most(timeout)
        _, extras, *_ = self.socket.recvmsg(1, socket.CMSG_SPACE(12), socket.MSG_PEEK)
        return struct.unpack("iII", extras[0][2])[0] if extras else None

    def _wait_at_most(self, seconds: float | None) -> None:
        if self.socket.gettimeout() != seconds:
            self.socket.settimeout(seconds)
