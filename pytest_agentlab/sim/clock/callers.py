"""Tells the code under test from the tools around it, by the frames on a thread's stack."""

import sys
from collections.abc import Container, Iterator
from types import FrameType

TOOLS = frozenset(
    {"_pytest", "pluggy", "hypothesis", "xdist", "execnet", "coverage", "pytest_timeout"}
    | {"debugpy", "IPython", "ipykernel", "jupyter_client", "zmq", "freezegun", "watchfiles"}
    | {"_pydevd_bundle", "psutil", "subprocess", "multiprocessing"}
)
"""Packages that always get real time. Whole names: `pluggy_agent` is not one of them."""

# The modules that a call passes through on its way to a wait, or to a thread's target.
_WRAPPERS = (
    "threading.",
    "queue.",
    "contextlib.",
    "concurrent.futures._base.",
    "pytest_agentlab.sim.clock.",
)
# A thread that is in no other module than these is a pool's worker with nothing to do.
_POOLS = {"concurrent.futures.thread", "anyio._backends._asyncio"}
# These threads end no wait of the code under test. The model server says when it is working.
_HARMLESS = (TOOLS - {"subprocess", "multiprocessing"}) | {"pytest_agentlab"}


def package_of(frame: FrameType | None) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0] if frame else ""


def _modules(frame: FrameType | None) -> Iterator[str]:
    """The modules on a stack, innermost first, without the wrappers."""
    while frame:
        module = str(frame.f_globals.get("__name__"))
        if not f"{module}.".startswith(_WRAPPERS):
            yield module
        frame = frame.f_back


def is_a_tool_waiting() -> bool:
    """`multiprocessing` does not count, because its ThreadPool waits for the user's own code."""
    package = next(_modules(sys._getframe()), "").partition(".")[0]
    return package in TOOLS and package != "multiprocessing"


def has_unknown_threads(known: Container[int]) -> bool:
    """Whether a thread that is not among these ids could end a wait of the code under test."""
    frames = sys._current_frames()
    return any(_could_end_a_wait(frame) for ident, frame in frames.items() if ident not in known)


def _could_end_a_wait(frame: FrameType) -> bool:
    modules = list(_modules(frame))
    if not modules:
        # If it waits, it is a `threading.Timer`. If not, it is just starting or ending.
        return frame.f_code.co_name == "wait"
    return not _POOLS.issuperset(modules) and modules[-1].partition(".")[0] not in _HARMLESS
