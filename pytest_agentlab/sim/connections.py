"""A loopback listener that tells the clock when it is working, and when it is stalling."""

import select
import socket
import struct
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, nullcontext, suppress
from typing import Any

from pytest_agentlab.sim.clock.scheduler import active, holds, real_monotonic, running, to_ticks

_POLL = 0.002
_listeners: dict[tuple[str, int], "Listener"] = {}


def _is_readable(connection: socket.socket, seconds: float = 0) -> bool:
    try:
        if not hasattr(select, "poll"):
            return bool(select.select([connection], [], [], seconds)[0])
        poll = select.poll()
        poll.register(connection, select.POLLIN)
        return bool(poll.poll(seconds * 1000))
    except (OSError, ValueError):
        return True


def reset(connection: socket.socket) -> None:
    """Make closing this connection send a reset."""
    linger = struct.pack("hh" if sys.platform == "win32" else "ii", 1, 0)
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)


class Listener:
    """Runs `handle` on each connection, in a thread that lives in real time."""

    def __init__(self, handle: Callable[[socket.socket], object]) -> None:
        self._handle = handle
        self._socket = socket.create_server(("127.0.0.1", 0), backlog=256)
        self.address: tuple[str, int] = self._socket.getsockname()
        self._lock = threading.Lock()
        self._closed = False
        self._open: dict[socket.socket, threading.Thread] = {}
        self._stalls: dict[socket.socket, tuple[object, int]] = {}
        """Each stalled connection's client address, and the tick at which the stall ends."""
        self._accepting = threading.Thread(target=self._accept, daemon=True)
        with running[-1].aside() if running else nullcontext():
            self._accepting.start()
        holds.append(self._is_working)
        if not _listeners:
            for name in ("recv", "recv_into"):
                setattr(socket.socket, name, _virtual(getattr(socket.socket, name)))
        _listeners[self.address] = self

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        holds.remove(self._is_working)
        del _listeners[self.address]
        if not _listeners:
            for name in ("recv", "recv_into"):
                delattr(socket.socket, name)
        with socket.socket() as waker:
            waker.connect_ex(self.address)
        self._accepting.join()
        self._socket.close()
        for connection, thread in list(self._open.items()):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
            thread.join()

    def _accept(self) -> None:
        while not self._closed:
            if _is_readable(self._socket, 1):
                # Under the lock, so that a connection is never seen as neither waiting nor open.
                with self._lock, suppress(ConnectionError):
                    connection, _ = self._socket.accept()
                    thread = threading.Thread(target=self._serve, args=[connection], daemon=True)
                    self._open[connection] = thread
                    thread.start()

    def _serve(self, connection: socket.socket) -> None:
        try:
            with connection, suppress(OSError):
                connection.settimeout(10)
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._handle(connection)
        finally:
            del self._open[connection]

    def _is_working(self) -> bool:
        if not self._lock.acquire(blocking=False):
            return True
        try:
            return _is_readable(self._socket) or any(
                each not in self._stalls or _is_readable(each) for each in list(self._open)
            )
        finally:
            self._lock.release()

    def stall(self, connection: socket.socket, seconds: float) -> None:
        """Send nothing until the client leaves or `seconds` have passed, virtual or real."""
        give_up = real_monotonic() + seconds
        with ExitStack() as stack:
            stack.callback(self._stalls.pop, connection, None)
            end = 0
            # A client time-out of the same length comes first, by one tick.
            for scheduler in running[-1:]:
                end = scheduler.now + to_ticks(seconds) + 1
                stack.enter_context(scheduler.alarm(end, lambda: self._stalls.pop(connection, 0)))
            self._stalls[connection] = (connection.getpeername(), end)
            while connection in self._stalls and real_monotonic() < give_up:
                if _is_readable(connection, _POLL):
                    break

    def wait_out_stall(self, client: socket.socket) -> None:
        """If the server stalls on a blocking read, spend the client's time-out in virtual time."""
        address, timeout = client.getsockname(), client.gettimeout()
        while (scheduler := active()) and not _is_readable(client, _POLL):
            for stalled, end in list(self._stalls.values()):
                if stalled == address:
                    limit = end if timeout is None else scheduler.now + to_ticks(timeout)
                    scheduler.sleep_until(min(end, limit))
                    if limit < end:
                        raise TimeoutError("timed out")
                    return


def _virtual(receive: Callable[..., Any]) -> Callable[..., Any]:
    def wrapper(client: socket.socket, *args: Any, **kwargs: Any) -> Any:
        if active() and client.getblocking() and client.family == socket.AF_INET:
            listener = None
            with suppress(OSError):
                listener = _listeners.get(client.getpeername())
            if listener:
                listener.wait_out_stall(client)
        return receive(client, *args, **kwargs)

    return wrapper
