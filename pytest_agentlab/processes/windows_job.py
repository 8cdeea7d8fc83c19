"""A job object, which ends every process in it once we close it or end ourselves."""

import ctypes
import struct
import sys

assert sys.platform == "win32"
_KERNEL = ctypes.WinDLL("kernel32")
_MAY_ENCLOSE = 0x0101  # PROCESS_SET_QUOTA and PROCESS_TERMINATE
_EXTENDED_LIMITS, _KILL_ON_CLOSE = 9, 0x2000


def enclose(pid: int) -> int:
    """Put a process, and whatever it starts later, into a new job. Returns the job's handle."""
    job: int = _KERNEL.CreateJobObjectW(None, None)
    limits = struct.pack("qqI", 0, 0, _KILL_ON_CLOSE)
    limits = limits.ljust(144 if sys.maxsize > 2**32 else 112, b"\0")
    _KERNEL.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, len(limits))
    process = _KERNEL.OpenProcess(_MAY_ENCLOSE, False, pid)
    _KERNEL.AssignProcessToJobObject(job, process)
    _KERNEL.CloseHandle(process)
    return job


def end(job: int) -> None:
    _KERNEL.CloseHandle(job)
