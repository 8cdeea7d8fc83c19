"""What the simulated world costs: the clock, the model server and the gauntlet."""

import asyncio
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

from measure import Targets

from pytest_agentlab import Clock, ModelServer, gauntlet

FIRST_SERVER = """
import socket, time
began = time.process_time()
from pytest_agentlab.sim.model_server import ModelServer
server = ModelServer()
socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2]))).close()
print(time.process_time() - began)
"""


def milliseconds(action: Callable[[], object], runs: int = 21) -> float:
    costs = []
    for _ in range(runs):
        began = time.process_time()
        action()
        costs.append(time.process_time() - began)
    return 1000 * statistics.median(costs)


def first_server() -> float:
    """In a process that has loaded only pytest, as the fixture does it: our imports count."""
    command = [sys.executable, "-c", f"import pytest{FIRST_SERVER}"]
    return 1000 * statistics.median(float(subprocess.check_output(command)) for _ in range(5))


def two_hours() -> None:
    with Clock():
        asyncio.run(asyncio.sleep(7200))


async def agent(world) -> None:
    for call in (world.model.aio, lambda: world.effect.aio("pay", idempotency_key="once")):
        for attempt in range(3):
            try:
                await call()
                break
            except Exception as error:
                if attempt == 2 or error.hopeless:
                    raise
                await asyncio.sleep(error.retry_after or 2**attempt)


def schedules_per_second() -> float:
    gauntlet(schedules=1).run(agent)  # loads Hypothesis
    began = time.process_time()
    count = gauntlet(schedules=500).run(agent)
    return count / (time.process_time() - began)


def main() -> int:
    targets = Targets()
    print(f"a clock's start, a two-hour wait and its stop: {milliseconds(two_hours):.1f} ms of CPU")
    targets.at_most("model server: the first start, with imports", first_server(), 50, "ms")
    further = milliseconds(lambda: ModelServer().close())
    targets.at_most("model server: a further start and stop", further, 50, "ms")
    targets.at_least("gauntlet: schedules per CPU second", schedules_per_second(), 200, "/s")
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
