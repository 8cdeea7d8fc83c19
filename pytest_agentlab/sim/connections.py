"""A loopback listener that tells the clock when it is working, and when it is pausing."""

import atexit
import os
import select
import socket
import struct
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, nullcontext, suppress
from typing import Any

from pytest_agentlab.sim import lineage
from pytest_agentlab.sim.clock.freezer import real_monotonic
from pytest_agentlab.sim.clock.scheduler import (
    active,
    held_sockets,
    holds,
    running,
    to_ticks,
)
from pytest_agentlab.sim.swaps import swapped

_POLL = 0.001
# Real seconds. A client that lives in virtual time gets this long to come to its wait, so that a
# busy machine does not end a pause before the clock has.
_PATIENCE = 60
_listeners: dict[tuple[str, int], "Listener"] = {}
_socket_patches = ExitStack()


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


class _UsualPort:
    """The port of a server that is the only one open. It stays the same for the whole process.

    Applications and frameworks keep a client once they have made it, with the address in it.
    """

    def __init__(self) -> None:
        self._reserved: socket.socket | None = None
        self._owner: socket.socket | None = None

    def listen(self) -> socket.socket:
        """Listen on the usual port, or on another if a server has that one."""
        if self._owner:
            return socket.create_server(("127.0.0.1", 0), backlog=1024)
        self._owner, self._reserved = self._reserve(), None
        self._owner.listen(1024)
        return self._owner

    def close(self, listening: socket.socket) -> None:
        port = listening.getsockname()[1]
        listening.close()
        if listening is self._owner:
            self._owner = None
            with suppress(OSError):  # Another process was quicker, so the next server moves.
                self._reserve(port)

    def number(self) -> int:
        port: int = (self._owner or self._reserve()).getsockname()[1]
        return port

    def _reserve(self, port: int = 0) -> socket.socket:
        """A socket that is bound and not listening refuses clients, and keeps others away."""
        if self._reserved is None:
            with ExitStack() as on_error:
                reserved = on_error.enter_context(socket.socket())
                if os.name == "posix":
                    reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                reserved.bind(("127.0.0.1", port))
                on_error.pop_all()
            self._reserved = reserved
        return self._reserved

    def forget(self) -> None:
        if self._reserved:
            self._reserved.close()
        self._reserved = None


usual_port = _UsualPort()
atexit.register(usual_port.forget)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=usual_port.forget)


class Listener:
    """Runs `handle` on each connection, in a thread that lives in real time."""

    def __init__(self, handle: Callable[[socket.socket], object]) -> None:
        self._handle = handle
        self._socket = usual_port.listen()
        self.address: tuple[str, int] = self._socket.getsockname()
        self._lock = threading.Lock()
        self._closed = False
        self._open: dict[socket.socket, threading.Thread] = {}
        self._pauses: dict[socket.socket, tuple[object, int]] = {}
        """Each paused connection's client address, and the tick at which the pause ends."""
        self._callers: dict[int, lineage.Branch] = {}
        """By the client's port: the task or thread that connected, if it is in virtual time."""
        self._accepting = threading.Thread(target=self._accept, daemon=True)
        with running[-1].aside() if running else nullcontext():
            self._accepting.start()
        holds.append(self._is_working)
        if not _listeners:
            _patch_sockets()
        _listeners[self.address] = self

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        holds.remove(self._is_working)
        del _listeners[self.address]
        if not _listeners:
            _socket_patches.close()
        with socket.socket() as waker:
            waker.connect_ex(self.address)
        self._accepting.join()
        usual_port.close(self._socket)
        self.hang_up()

    def hang_up(self) -> None:
        """End the connections that are open."""
        with self._lock:
            connections = list(self._open.items())
        for connection, thread in connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
            with running[-1].aside() if running else nullcontext():
                thread.join()

    def caller_of(self, connection: socket.socket) -> lineage.Branch:
        """Clients in other processes all count as one caller."""
        return self._callers.get(connection.getpeername()[1], lineage.ROOT)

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
                port = connection.getpeername()[1]
                try:
                    self._handle(connection)
                finally:
                    self._callers.pop(port, None)
        finally:
            del self._open[connection]

    def _is_working(self) -> bool:
        if not self._lock.acquire(blocking=False):
            return True
        try:
            return _is_readable(self._socket) or any(
                each not in self._pauses or _is_readable(each) for each in list(self._open)
            )
        finally:
            self._lock.release()

    def pause(self, connection: socket.socket, seconds: float) -> None:
        """Send nothing for `seconds`, virtual or real. Raises if the client leaves first."""
        if seconds <= 0:
            return
        over = threading.Lock()
        over.acquire()

        def ring() -> None:
            self._pauses.pop(connection, None)
            over.release()

        with ExitStack() as stack:
            end = 0
            address = connection.getpeername()
            for scheduler in running[-1:]:
                end = scheduler.now + to_ticks(seconds)
                stack.enter_context(scheduler.alarm(end, ring))
                if address[1] in self._callers:
                    seconds = max(seconds, _PATIENCE)
            give_up = real_monotonic() + seconds
            stack.callback(self._pauses.pop, connection, None)
            self._pauses[connection] = (address, end)
            while not over.acquire(timeout=_POLL) and real_monotonic() < give_up:
                if _is_readable(connection):
                    raise ConnectionAbortedError("The client has left.")

    def wait_out_pauses(self, client: socket.socket) -> None:
        """Let a blocking read wait, and time out, in virtual time while the server pauses."""
        if not (scheduler := active()):
            return
        address, timeout = client.getsockname(), client.gettimeout()
        limit = None if timeout is None else scheduler.now + to_ticks(timeout)
        while active() and not _is_readable(client, _POLL):
            ends = [end for paused, end in list(self._pauses.values()) if paused == address]
            # The server may have sent something just before it paused.
            if ends and not _is_readable(client):
                if limit is not None and limit < ends[0]:
                    scheduler.sleep_until(limit)
                    raise TimeoutError("timed out")
                scheduler.sleep_until(ends[0])


def _patch_sockets() -> None:
    patches: list[tuple[Any, str, Callable[[Any], Any]]] = [
        (socket.socket, "recv", _in_virtual_time),
        (socket.socket, "recv_into", _in_virtual_time),
        (socket.socket, "connect", _noting_the_caller),
    ]
    if sys.platform == "win32":
        import asyncio

        patches.append((asyncio.ProactorEventLoop, "sock_connect", _noting_the_task))
    for owner, name, wrap in patches:
        _socket_patches.enter_context(swapped(owner, name, wrap(getattr(owner, name))))


def _in_virtual_time(receive: Callable[..., Any]) -> Callable[..., Any]:
    def wrapper(client: socket.socket, *args: Any, **kwargs: Any) -> Any:
        if active() and client.getblocking() and client.family == socket.AF_INET:
            listener = None
            with suppress(OSError):
                listener = _listeners.get(client.getpeername())
            if listener:
                listener.wait_out_pauses(client)
        return receive(client, *args, **kwargs)

    return wrapper


def _note_caller(client: socket.socket, address: object) -> None:
    if active() and isinstance(address, tuple) and (listener := _listeners.get(address[:2])):
        held_sockets.add(client)
        with suppress(OSError):
            listener._callers[client.getsockname()[1]] = lineage.current()


def _noting_the_caller(connect: Callable[..., None]) -> Callable[..., None]:
    def wrapper(client: socket.socket, address: object) -> None:
        try:
            connect(client, address)
        finally:  # A socket that does not block raises here, but has its port.
            _note_caller(client, address)

    return wrapper


def _noting_the_task(connect: Callable[..., Any]) -> Callable[..., Any]:
    """The event loop of Windows connects without `socket.connect`."""

    async def wrapper(loop: object, client: socket.socket, address: object) -> Any:
        connected = await connect(loop, client, address)
        _note_caller(client, address)
        return connected

    return wrapper
