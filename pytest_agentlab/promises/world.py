"""One run of an agent through one schedule."""

import asyncio
import inspect
import io
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pytest_agentlab.promises.schedules import Schedule, played
from pytest_agentlab.sim.clock import Clock
from pytest_agentlab.sim.script import Effect, Script, in_event_loop
from pytest_agentlab.sim.stop import Stop
from pytest_agentlab.sim.timeline import Event, Timeline

SECRET = "sk-gauntlet-dummy-" + "0" * 10
# Virtual seconds for which the tasks that a cancelled agent left behind are watched.
_AFTERMATH = 900
# Work due at the instant of a cancel comes first: Python 3.11's wait_for can lose one otherwise.
_SETTLING_TURNS = 25


class World:
    """What an agent is given: a model in memory or at a URL, an effect, a log and a dummy key."""

    secret = SECRET

    def __init__(self, schedule: Schedule, max_calls: int, cleanup: ExitStack) -> None:
        self.model = Script(*played(schedule.model), repeat=True, max_calls=max_calls)
        self.effect = Effect(*played(schedule.effect), repeat=True, max_calls=max_calls)
        self.logged: list[str] = []
        self.problems: list[str] = []
        self._cleanup = cleanup

    def log(self, line: object) -> None:
        self.logged.append(str(line))

    @cached_property
    def url(self) -> str:
        """The address of a model server that plays the same steps as `model`."""
        from pytest_agentlab.sim.model_server import ModelServer

        server = ModelServer(self.model)
        self._cleanup.callback(server.close)
        self.problems = server.problems
        return server.url


@dataclass
class Run:
    schedule: Schedule
    world: World
    timeline: Timeline
    result: Any = None
    error: BaseException | None = None
    """What the agent raised."""
    stop: Stop | None = None
    """Why the run had to be ended, even if the agent swallowed it."""
    is_async: bool = False
    ended: float = 0
    output: str = ""
    """All that was printed or logged."""

    @property
    def cancelled(self) -> bool:
        return bool(self.timeline.of("cancel"))


Agent = Callable[[World], Any]


def play(
    agent: Agent,
    schedule: Schedule,
    clock: Clock,
    *,
    max_calls: int,
    hours: int = 0,
    log_level: int = logging.INFO,
) -> Run:
    """Run a sync or async agent from the start of time, `hours` east of UTC.

    Below the default `log_level`, the SDKs themselves log each error whole.
    """
    if in_event_loop():
        raise RuntimeError("The gauntlet starts its own event loops: call it from a plain def.")
    clock.reset()
    if hours:
        clock.utc_offset = hours
    earlier, Stop.first = Stop.first, None
    try:
        with _captured(log_level) as output, ExitStack() as cleanup:
            run = Run(schedule, World(schedule, max_calls, cleanup), clock.timeline)
            try:
                outcome = agent(run.world)
                if inspect.isawaitable(outcome):
                    run.is_async = True
                    outcome = asyncio.run(_supervise(outcome, run, clock))
                run.result = outcome
            except NotImplementedError:
                raise
            except (Exception, asyncio.CancelledError, Stop) as error:
                run.error = error
        run.stop = Stop.first
    finally:
        Stop.first = earlier
    run.ended = run.ended or clock.elapsed
    run.timeline = Timeline(clock.timeline, now=lambda: run.ended)
    run.output = "\n".join([*run.world.logged, output.getvalue()])
    return run


async def _supervise(agent: Awaitable[Any], run: Run, clock: Clock) -> Any:
    cancel_at = run.schedule.cancel_at
    if cancel_at is None:
        return await agent
    task = asyncio.ensure_future(agent)
    await asyncio.wait([task], timeout=cancel_at)
    for _ in range(_SETTLING_TURNS):
        await asyncio.sleep(0)
    if task.cancel() or clock.elapsed > cancel_at:
        # At the time it was due: an agent that blocks the loop gets it late, or never.
        events = clock.timeline.events
        events.insert(sum(e.time <= cancel_at for e in events), Event(cancel_at, "cancel"))
        await asyncio.wait([task])
        run.ended = clock.elapsed
        if others := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(others, timeout=_AFTERMATH)
    return task.result()


@contextmanager
def _captured(log_level: int) -> Iterator[io.StringIO]:
    output, root = io.StringIO(), logging.getLogger()
    loops = logging.getLogger("asyncio")  # it has a line at DEBUG for every new event loop
    handlers, level, loops_level = root.handlers, root.level, loops.level
    loops.setLevel(max(loops_level, logging.INFO))
    root.handlers = [logging.StreamHandler(output)]
    root.setLevel(min(level, log_level))
    try:
        with redirect_stdout(output), redirect_stderr(output):
            yield output
    finally:
        root.handlers = handlers
        root.setLevel(level)
        loops.setLevel(loops_level)
