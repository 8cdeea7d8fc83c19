"""Confining this process with Landlock, which needs no privilege and no namespace.

The numbers are those of linux/landlock.h and linux/seccomp.h.
"""

import ctypes
import errno
import os
import platform
import struct
from collections.abc import Iterable

_CREATE, _ADD_RULE, _RESTRICT = 444, 445, 446
_FOR_PATH, _FOR_PORT = 1, 2
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_FOLDER, _TRUNCATE = 1, 2, 4, 8, 1 << 14
_MAKE_DEVICES = 1 << 6 | 1 << 11
_BIND_TCP, _CONNECT_TCP = 1, 2
_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom")
# For each processor: its number in seccomp, and the number of the `socket` call.
_PROCESSORS = {"x86_64": (0xC000003E, 41), "aarch64": (0xC00000B7, 198)}
_IO_URING_SETUP = 425
_LIBC = ctypes.CDLL(None, use_errno=True)


def restrict(read: list[str], write: str, *, own_servers: bool) -> None:
    """From now on, only read `read`, write in `write`, and signal our own descendants.

    There is no network either. With `own_servers`, the ports that the system hands out stay open,
    since Landlock tells connections apart by their port alone.
    """
    files, network, scopes = (_known_rights(field) for field in range(3))
    if not files & _TRUNCATE:
        raise OSError("Landlock needs Linux 6.2 or later, with Landlock turned on")
    ruleset = _call(_CREATE, struct.pack("QQQ", files, network, scopes), 24, 0)
    for path in (*read, "/proc"):
        listing = _READ_FOLDER if os.path.isdir(path) else 0
        _allow_path(ruleset, path, _EXECUTE | _READ_FILE | listing)
    for path in filter(os.path.exists, _DEVICES):
        _allow_path(ruleset, path, _READ_FILE | _WRITE_FILE | _TRUNCATE)
    _allow_path(ruleset, write, files & ~_MAKE_DEVICES)
    if own_servers and network:
        _allow_ports(ruleset, [0], _BIND_TCP)
        with open("/proc/sys/net/ipv4/ip_local_port_range") as file:
            low, high = map(int, file.read().split())
        _allow_ports(ruleset, range(low, high + 1), _CONNECT_TCP)
    _call(_RESTRICT, ruleset, 0)
    os.close(ruleset)
    if not own_servers:
        _forbid_sockets()
    # Root keeps its user id here, but none of its powers.
    _LIBC.capset(struct.pack("Ii", 0x20080522, 0), bytes(24))


def _known_rights(field: int) -> int:
    """Every right that this kernel can withhold, so that a newer one's are withheld too."""
    rights = 0
    while True:
        attributes = [0, 0, 0]
        attributes[field] = rights * 2 + 1
        try:
            os.close(_call(_CREATE, struct.pack("QQQ", *attributes), 24, 0))
        except OSError:
            return rights
        rights = attributes[field]


def _allow_path(ruleset: int, path: str, rights: int) -> None:
    descriptor = os.open(path, os.O_PATH)
    _call(_ADD_RULE, ruleset, _FOR_PATH, struct.pack("=Qi", rights, descriptor), 0)
    os.close(descriptor)


def _allow_ports(ruleset: int, ports: Iterable[int], rights: int) -> None:
    for port in ports:
        _call(_ADD_RULE, ruleset, _FOR_PORT, struct.pack("QQ", rights, port), 0)


def _forbid_sockets() -> None:
    """Most kernels' Landlock stops only TCP, so seccomp refuses to make a socket of any kind.

    That also keeps an answer from local services such as Docker. `socketpair` still works.
    """
    if platform.machine() not in _PROCESSORS:
        return
    processor, socket_call = _PROCESSORS[platform.machine()]
    load, if_equal, if_at_least, finish = 0x20, 0x15, 0x35, 0x06
    program = [  # an operation, how many lines to skip if true and if false, and a value
        (load, 0, 0, 4),
        (if_equal, 0, 5, processor),
        (load, 0, 0, 0),
        (if_at_least, 3, 0, 1 << 30),  # the calls of x86's 32-bit interface
        (if_equal, 2, 0, socket_call),
        (if_equal, 1, 0, _IO_URING_SETUP),
        (finish, 0, 0, 0x7FFF0000),  # allow
        (finish, 0, 0, 0x00050000 | errno.EACCES),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in program))
    set_seccomp, with_filter = 22, 2
    header = struct.pack("HP", len(program), ctypes.addressof(code))
    _LIBC.prctl(set_seccomp, with_filter, header, 0, 0)


def _call(number: int, *arguments: int | bytes) -> int:
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    result: int = _LIBC.syscall(ctypes.c_long(number), *words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
