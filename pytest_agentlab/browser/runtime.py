"""Making Pyodide enough like an ordinary Python for the clock and the checks.

Import this before the rest of the package, which remembers `time.sleep` and others as it loads.
"""

import asyncio
import os
import re
import subprocess
import threading
import time
from typing import Any, NoReturn

from pytest_agentlab.internals import pyodide_private

# Emscripten's `localtime` and `mktime` ask JavaScript's Date, so that is what must change zone.
_SET_ZONE = """(() => {
  const Real = Date;
  let ahead = 0;
  class Zoned extends Real {
    constructor(...parts) {
      super(...(parts.length > 1 ? [Real.UTC(...parts) - ahead] : parts));
    }
    getTimezoneOffset() {
      return -ahead / 60000;
    }
  }
  for (const unit of ["FullYear", "Month", "Date", "Day", "Hours", "Minutes", "Seconds"]) {
    Zoned.prototype["get" + unit] = function () {
      return new Real(+this + ahead)["getUTC" + unit]();
    };
  }
  globalThis.Date = Zoned;
  return (seconds) => { ahead = seconds * 1000; };
})()"""


class NeedsMachine(OSError):
    """Code asked for a thread or a process. `asked` remembers it, since the code may catch this."""

    asked = False


def adapt() -> None:
    from pyodide.code import run_js

    set_zone = run_js(_SET_ZONE)

    def tzset() -> None:
        """For zones such as `LOC-8:00:00`, as the clock writes them. They count westwards."""
        zone = re.search(r"([+-])(\d+):?(\d*):?(\d*)", os.environ.get("TZ", ""))
        sign, *parts = zone.groups() if zone else ("+", "0", "0", "0")
        hours, minutes, seconds = (int(part or 0) for part in parts)
        set_zone((hours * 3600 + minutes * 60 + seconds) * (1 if sign == "-" else -1))

    vars(time)["tzset"] = tzset
    pyodide_private.use_blocking_asyncio()
    for owner, name in [
        (threading.Thread, "start"),
        (subprocess.Popen, "__init__"),
        *((os, name) for name in ("fork", "system", "popen")),
        *((asyncio.BaseEventLoop, name) for name in ("subprocess_exec", "subprocess_shell")),
        *((asyncio.BaseEventLoop, name) for name in ("create_server", "create_connection")),
    ]:
        setattr(owner, name, _refuse)


def _refuse(*_: Any, **__: Any) -> NoReturn:
    NeedsMachine.asked = True
    raise NeedsMachine("a browser has no threads, child processes or sockets")
