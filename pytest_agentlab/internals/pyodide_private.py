"""The private names of Pyodide, and those of asyncio that replace its event loop."""

import asyncio
import time
from typing import Any


def use_blocking_asyncio() -> None:
    """Put aside Pyodide's own loop, which always runs, and lives in the browser's time."""
    from pyodide import webloop

    asyncio.run, time.sleep = webloop._orig_run, webloop._orig_sleep

    class NoSelector:
        def select(self, seconds: float | None) -> list[Any]:
            webloop._orig_sleep(0.01 if seconds is None else seconds)
            return []

        def get_map(self) -> dict[int, Any]:
            return {}

    class Loop(asyncio.BaseEventLoop):
        _selector = NoSelector()

        def _process_events(self, events: list[Any]) -> None:
            """There is no file to watch."""

        def _write_to_self(self) -> None:
            """There is no other thread to be woken by."""

    events: Any = asyncio.events
    events._set_running_loop(None)
    policy = type("Policy", (events._BaseDefaultEventLoopPolicy,), {"_loop_factory": Loop})
    events._set_event_loop_policy(policy())
